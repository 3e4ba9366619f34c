#include "backends/glsl/row.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "backends/glsl/arguments.h"
#include "backends/glsl/compiler.h"
#include "backends/glsl/module_compiler.h"
#include "backends/glsl/reflection.h"
#include "backends/spirv/tools.h"
#include "base/text.h"
#include "occupancy/architecture.h"

namespace warpsweep::glsl {
namespace {

std::optional<std::string> disassemble(const std::string& binary, const std::string& symbol) {
  std::string all;
  for (const Spirv& module : modules_in(binary)) {
    if (symbol.empty() || interface_of(module).name == symbol) all += spirv::disassembled(module);
  }
  return all;
}

// A buffer is bound together with the guard zone after it, unless that would change its length().
std::optional<std::string> memory_note(const Plan& plan, const CompiledProgram& program, const DeviceInfo& /*device*/) {
  if (plan.buffers.empty()) return std::nullopt;
  std::set<std::string> unguarded;
  for (const Launch* launch : plan.launches()) {
    const std::vector<Slot> slots = interface_for(*launch, program).slots;
    for (std::size_t i = 0; i < slots.size(); ++i) {
      if (slots[i].is_used && (slots[i].asks_length || slots[i].is_texture()))
        unguarded.insert(fmt::format("'{}'", launch->arguments.at(i).name));
    }
  }
  std::vector<std::string> places{"before a buffer's start"};
  if (!unguarded.empty()) places.push_back("outside " + listed({unguarded.begin(), unguarded.end()}, "or"));
  return "the driver may hide an access " + listed(places, "or");
}

ShaderInterface reflect(const Program& program) {
  return interface_of(modules_in(compile(program, Values::as_declared).binary).front());
}

}  // namespace

Backend row(const std::string& name, const std::string& title, const Toolchain& toolchain, const Runtime& runtime) {
  Backend backend = absent_row(name, title);
  backend.toolchains = {toolchain, toolchain};
  backend.toolchains.back().name = "spirv-tools";
  backend.toolchains.back().compiled_ending = backend.language.compiled_endings.front();
  backend.language.shader_files.outline = outline_of_module;
  backend.language.shader_files.decompile = source_of_module;
  backend.runtime = runtime;
  backend.adapt_launch = arrange_arguments;
  backend.memory_note = memory_note;
  backend.disassemble = disassemble;
  backend.reflect = reflect;
  return backend;
}

void complete(DeviceInfo& device, const std::string& chip) {
  device.compiler = compiler_version();
  device.has_textures = device.has_pinned = true;
  if (!device.is_gpu) {
    device.vendor = Vendor::other;
    device.units = std::thread::hardware_concurrency();
    return;
  }
  auto target = occupancy::find_target(trimmed(device.name.substr(0, device.name.find(" ("))));
  if (!target) target = occupancy::find_target(chip);
  if (!target) return;
  device.architecture = target->architecture.name;
  device.units = target->units.value_or(0);
}

}  // namespace warpsweep::glsl
