#include "commands/inspect/assembly.h"

#include <fmt/format.h>

#include "base/enum_names.h"
#include "base/json_types.h"
#include "results/json_fields.h"

namespace warpsweep {
namespace {

std::string driver_assembly_of(const std::vector<CompiledKernel>& kernels) {
  std::string text;
  for (const CompiledKernel& kernel : kernels) text += kernel.driver_assembly;
  return text;
}

// The lowest level first.
std::vector<AssemblyFormat> formats_of(const CompiledProgram& compiled, const Backend& backend) {
  if (compiled.is_assembly) return {AssemblyFormat::amd};
  std::vector<AssemblyFormat> formats;
  if (!driver_assembly_of(compiled.kernels).empty()) formats.push_back(AssemblyFormat::driver);
  if (backend.disassemble)
    formats.push_back(backend.language.is_for_shaders() ? AssemblyFormat::spirv : AssemblyFormat::sass);
  if (!compiled.ptx.empty()) formats.push_back(AssemblyFormat::ptx);
  formats.push_back(AssemblyFormat::binary);
  return formats;
}

void show_code(Assembly& assembly, const CompiledProgram& compiled, const Backend& backend, AssemblyFormat wanted) {
  const std::vector<AssemblyFormat> formats = formats_of(compiled, backend);
  if (wanted != AssemblyFormat::best && std::ranges::count(formats, wanted) == 0) {
    std::vector<std::string> names;
    std::ranges::transform(formats, std::back_inserter(names), name_of<AssemblyFormat>);
    throw InputError(fmt::format("--format: this target gives {}, not {}", listed(names, "or"), name_of(wanted)));
  }
  assembly.format = wanted == AssemblyFormat::best ? formats.front() : wanted;
  if (assembly.format == AssemblyFormat::driver) {
    assembly.code = driver_assembly_of(assembly.kernels);
    return;
  }
  if (assembly.format == AssemblyFormat::sass || assembly.format == AssemblyFormat::spirv) {
    if (const auto code =
            backend.disassemble(compiled.binary, assembly.kernels.size() == 1 ? assembly.kernels.front().symbol : "")) {
      assembly.code = *code;
      return;
    }
    if (wanted == AssemblyFormat::sass)
      throw NoDeviceError(
          "SASS needs cuobjdump and nvdisasm, from NVIDIA's toolkit, on the PATH; --format ptx does not");
    assembly.format = formats.at(1);
  }
  assembly.code = assembly.format == AssemblyFormat::ptx ? compiled.ptx : compiled.binary;
}

std::vector<std::pair<const char*, std::optional<std::int64_t>>> resources_of(const CompiledKernel& kernel) {
  return {{"registers", kernel.registers},       {"scalar_registers", kernel.scalar_registers},
          {"shared_bytes", kernel.shared_bytes}, {"spill_bytes", kernel.spill_bytes},
          {"stack_bytes", kernel.stack_bytes},   {"barriers", kernel.barriers}};
}

}  // namespace

Assembly assembly_of(Inspector& inspector, const SubjectRequest& request, AssemblyFormat format) {
  const DeviceInfo& device = inspector.device();
  const Subject subject = first_subject_of(request, device);
  const auto compiled = inspector.compile(subject.program);
  const std::string target = compiled->target.empty() ? device.architecture : compiled->target;
  Assembly assembly{target.empty() ? device.name : target, subject};
  assembly.compiler = compiled->compiler;
  assembly.kernels = assembly.subject.kernel.empty()
                         ? compiled->kernels
                         : std::vector{compiled->kernel(subject.kernel, subject.work_group)};
  show_code(assembly, *compiled, backend_of(device), format);
  return assembly;
}

std::string assembly_text(const Assembly& assembly) {
  std::string text =
      fmt::format("// {}, work-group {}, for {}\n",
                  assembly.subject.label.empty() ? assembly.subject.program.file_name : assembly.subject.label,
                  assembly.subject.work_group.text(), assembly.target);
  text += "// The first variant that --work-group, --memory, --set and --kernel leave.\n";
  for (const CompiledKernel& kernel : assembly.kernels) {
    text += fmt::format("// {}:", kernel.name);
    for (const auto& [name, amount] : resources_of(kernel)) text += amount ? fmt::format(" {}={}", name, *amount) : "";
    text += '\n';
  }
  return printable(assembly.format == AssemblyFormat::binary ? text : text + assembly.code);
}

std::string assembly_json(const Assembly& assembly) {
  nlohmann::ordered_json json{{"target", assembly.target},
                              {"variant", assembly.subject.label},
                              {"work_group", assembly.subject.work_group.text()},
                              {"format", name_of(assembly.format)},
                              {"kernels", nlohmann::ordered_json::array()},
                              {"code", nullptr},
                              {"compiler", assembly.compiler}};
  for (const CompiledKernel& kernel : assembly.kernels) {
    auto& entry = json["kernels"].emplace_back(nlohmann::ordered_json{{"name", kernel.name}});
    for (const auto& [name, amount] : resources_of(kernel)) entry[name] = amount;
  }
  if (assembly.format != AssemblyFormat::binary) json["code"] = assembly.code;
  return dump(json, 2) + "\n";
}

}  // namespace warpsweep
