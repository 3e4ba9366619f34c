#include "backends/glsl/module_compiler.h"

#include <fmt/format.h>

#include "backends/glsl/binding_order.h"
#include "backends/seam/build_log.h"
#include "backends/spirv/decompiling.h"
#include "backends/spirv/module_file.h"
#include "backends/spirv/push_constants.h"
#include "backends/spirv/specialization.h"
#include "backends/spirv/tools.h"
#include "base/error.h"

namespace warpsweep::glsl {

ModuleOutline outline_of_module(const std::string& bytes) {
  const spirv::ModuleFile file(bytes);
  ModuleOutline outline;
  for (const std::string& name : file.entry_names()) {
    const spirv::Module module = file.entry(name, name);
    outline.constants.merge(spirv::constant_names(module));
    outline.entries.push_back({name});
    if (spirv::may_assume_its_shape(module))
      outline.entries.back().assumed_shape = spirv::specialized(module, std::nullopt, {}).work_group;
  }
  return outline;
}

std::string source_of_module(const std::string& bytes, const std::string& function) {
  return spirv::decompiled(spirv::ModuleFile(bytes).entry(function, "main"));
}

EntryModule compile_module(const Program& program, const EntryPoint& entry, Values values) {
  if (!program.options.empty())
    fail_build(fmt::format("a SPIR-V module is compiled already, so it cannot take '{}'", program.options.front()));
  try {
    const spirv::ModuleFile file(program.text);
    spirv::Module module =
        spirv::specialized(file.entry(entry.function, entry_name_for(entry.name)), entry.work_group, program.constants)
            .module;
    spirv::validate(module.words());  // A constant may have given an array no length.
    if (values == Values::in_uniform_blocks) spirv::move_push_constants(module, set_of_push_constants);
    return {with_bindings_in_order(module.words(), file.is_from_hlsl() ? EqualBindings::apart : EqualBindings::alias),
            spirv::has_shared_arrays(module)
                ? "its shared arrays may have been compiled for that; sweep the source, or give the size a constant id"
                : "its specialisation constants set that"};
  } catch (const InputError& error) {
    fail_build(fmt::format("{}: error: {}", program.file_name, error.what()));
  }
}

}  // namespace warpsweep::glsl
