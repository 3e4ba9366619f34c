#include "commands/inspect/assembly.h"

#include <fmt/format.h>

#include "base/enum_names.h"
#include "base/json_types.h"
#include "commands/inspect/compiled_target.h"
#include "process/tool.h"
#include "results/json_fields.h"

namespace warpsweep {
namespace {

std::string disassembled(const std::string& cubin, const std::vector<CompiledKernel>& kernels) {
  const auto tool = find_tool({"cuobjdump"});
  if (!tool)
    throw NoDeviceError("SASS needs cuobjdump and nvdisasm, from the CUDA Toolkit, on the PATH; --format ptx does not");
  const MemoryFile file(cubin);
  std::vector<std::string> command{*tool, "-sass", file.path()};
  if (kernels.size() == 1) command.insert(command.end(), {"-fun", kernels.front().symbol});
  const ToolResult result = run_tool(command, Deadlines().compile_s);
  if (!result.succeeded) throw NoDeviceError("cuobjdump failed: " + trimmed(result.output));
  return result.output;
}

std::vector<AssemblyFormat> formats_of(const Inspector& inspector) {
  const DeviceInfo& device = inspector.device();
  if (device.vendor == Vendor::amd && !inspector.is_live()) return {AssemblyFormat::amd};
  if (device.vendor != Vendor::nvidia) return {AssemblyFormat::binary};
  if (device.backend == Backend::opencl) return {AssemblyFormat::ptx, AssemblyFormat::binary};
  if (find_tool({"cuobjdump"})) return {AssemblyFormat::sass, AssemblyFormat::ptx, AssemblyFormat::binary};
  return {AssemblyFormat::ptx, AssemblyFormat::sass, AssemblyFormat::binary};
}

std::vector<std::pair<const char*, std::optional<std::int64_t>>> resources_of(const CompiledKernel& kernel) {
  return {{"registers", kernel.registers},       {"scalar_registers", kernel.scalar_registers},
          {"shared_bytes", kernel.shared_bytes}, {"spill_bytes", kernel.spill_bytes},
          {"stack_bytes", kernel.stack_bytes},   {"barriers", kernel.barriers}};
}

}  // namespace

Assembly assembly_of(Inspector& inspector, const SubjectRequest& request, AssemblyFormat format) {
  const std::vector<AssemblyFormat> formats = formats_of(inspector);
  if (format != AssemblyFormat::best && std::ranges::count(formats, format) == 0) {
    std::vector<std::string> names;
    std::ranges::transform(formats, std::back_inserter(names), name_of<AssemblyFormat>);
    throw InputError(fmt::format("--format: this target gives {}, not {}", listed(names, "or"), name_of(format)));
  }
  const DeviceInfo& device = inspector.device();
  const std::vector<Subject> subjects = subjects_of(request, device, inspector.is_live());
  std::set<std::string> codes;
  for (const Subject& subject : subjects) codes.insert(subject.program.key + subject.kernel);

  const auto compiled = inspector.compile(subjects.front().program);
  const std::string target = compiled_target(*compiled, device);
  Assembly assembly{target.empty() ? device.name : target, subjects.front(), codes.size() - 1};
  assembly.kernels =
      assembly.subject.kernel.empty() ? compiled->kernels : std::vector{compiled->kernel(assembly.subject.kernel)};
  assembly.format = format == AssemblyFormat::best ? formats.front() : format;
  assembly.code = assembly.format == AssemblyFormat::ptx ? compiled->ptx : compiled->binary;
  if (assembly.format == AssemblyFormat::sass) assembly.code = disassembled(compiled->binary, assembly.kernels);
  return assembly;
}

std::string assembly_text(const Assembly& assembly) {
  std::string text =
      fmt::format("// {}, work-group {}, for {}\n",
                  assembly.subject.label.empty() ? assembly.subject.program.file_name : assembly.subject.label,
                  assembly.subject.work_group.text(), assembly.target);
  if (assembly.other_variants > 0)
    text += fmt::format("// Variants with other code: {}. Choose with --work-group, --memory, --set and --kernel.\n",
                        assembly.other_variants);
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
                              {"code", nullptr}};
  for (const CompiledKernel& kernel : assembly.kernels) {
    auto& entry = json["kernels"].emplace_back(nlohmann::ordered_json{{"name", kernel.name}});
    for (const auto& [name, amount] : resources_of(kernel)) entry[name] = amount;
  }
  if (assembly.format != AssemblyFormat::binary) json["code"] = assembly.code;
  return dump(json, 2) + "\n";
}

}  // namespace warpsweep
