#include <fmt/format.h>

#include <boost/core/demangle.hpp>

#include "backends/opencl/toolchains.h"
#include "backends/seam/build_log.h"
#include "base/embedded.h"
#include "base/error.h"
#include "base/text.h"
#include "base/tool.h"
#include "occupancy/model.h"
#include "plan/status.h"

namespace warpsweep::opencl {
namespace {

std::string find_clang() {
  const auto clang = find_tool({"amdclang", "clang-22", "clang-21", "clang-20", "clang-19", "clang"});
  if (!clang)
    throw NoDeviceError(
        "compiling for an AMD card that is not here needs clang 19 or later; on Debian and Ubuntu, install clang-19");
  return *clang;
}

// A call to a function that was not linked makes clang assume the worst for its registers.
void refuse_unlinked_calls(const std::string& assembly) {
  const std::size_t mark = std::min(assembly.find("@rel32@lo"), assembly.find("@gotpcrel32@lo"));
  if (mark == std::string::npos || assembly.find("s_swappc") == std::string::npos) return;
  for (const std::string& line : split(assembly, '\n')) {
    const std::size_t end = std::min(line.find("@rel32@lo"), line.find("@gotpcrel32@lo"));
    if (end == std::string::npos) continue;
    const std::size_t start = line.rfind(' ', end) + 1;
    const std::string symbol = line.substr(start, end - start);
    if (assembly.find("\n" + symbol + ":") != std::string::npos) continue;
    throw RowFailure(
        Status::skipped,
        fmt::format("the kernel calls {}, which needs ROCm's device libraries; install them and set ROCM_PATH",
                    boost::core::demangle(symbol.c_str())));
  }
}

// The kernel's entry in the YAML that ends the assembly.
std::string metadata_of(const std::string& assembly, const std::string& kernel) {
  constexpr std::string_view entry_start = "\n  - .";
  const std::size_t name = assembly.find(fmt::format("\n    .symbol:         {}.kd\n", kernel));
  if (name == std::string::npos) return "";
  const std::size_t start = assembly.rfind(entry_start, name);
  return assembly.substr(start, assembly.find(entry_start, name) - start);
}

std::optional<std::int64_t> number_at(const std::string& metadata, std::string_view key) {
  const std::size_t at = metadata.find(key);
  if (at == std::string::npos) return std::nullopt;
  return std::strtoll(&metadata[at + key.size()], nullptr, 10);
}

std::optional<Shape> required_shape(const std::string& metadata) {
  std::size_t at = metadata.find(".reqd_workgroup_size:");
  if (at == std::string::npos) return std::nullopt;
  Shape shape;
  for (std::int64_t& size : shape.sizes) {
    at = metadata.find('-', at) + 1;
    size = std::strtoll(&metadata[at], nullptr, 10);
  }
  return shape;
}

CompiledProgram compile_with_clang(const Program& program, const DeviceInfo& card,
                                   const std::string& /*scratch_prefix*/) {
  const occupancy::Target target = occupancy::require_target(card.architecture);
  const MemoryFile assembly;
  const auto run_clang = [&](bool has_libraries) {
    const MemoryFile source(
        fmt::format("{}{}", has_libraries ? "" : embedded_text("kernels/amd_built_ins.cl").value_or(""), program.text));
    std::vector<std::string> command{find_clang(),
                                     "-x",
                                     "cl",
                                     "-cl-std=CL1.2",
                                     "-target",
                                     "amdgcn-amd-amdhsa",
                                     "-mcpu=" + target.compiler_target,
                                     "-O3",
                                     "-S",
                                     "-Rpass-analysis=kernel-resource-usage",
                                     "-fno-temp-file",
                                     "-fno-crash-diagnostics",
                                     "-o",
                                     assembly.path(),
                                     source.path()};
    if (!has_libraries) command.emplace_back("-nogpulib");
    command.insert(command.end(), program.options.begin(), program.options.end());
    return run_tool(command);
  };
  ToolResult result = run_clang(true);
  if (result.output.find("cannot find ROCm device library") != std::string::npos) result = run_clang(false);
  if (!result.succeeded) throw RowFailure(Status::compile_error, trimmed(result.output.substr(0, 4000)));

  CompiledProgram compiled{.binary = assembly.read(), .is_assembly = true};
  compiled.target = word_after(".amdgcn_target \"amdgcn-amd-amdhsa--", compiled.binary);
  refuse_unlinked_calls(compiled.binary);
  for (const auto& [name, report] : occupancy::parse_clang_remarks(result.output)) {
    if (compiled.binary.find(".amdhsa_kernel " + name + "\n") == std::string::npos) continue;
    const std::string metadata = metadata_of(compiled.binary, name);
    compiled.kernels.push_back({.name = name,
                                .symbol = name,
                                .registers = usage_of(target.architecture, report, 0, 0).registers,
                                .scalar_registers = report.scalar_registers,
                                .shared_bytes = report.shared_bytes,
                                .spill_bytes = report.spill_bytes(),
                                .stack_bytes = report.stack_bytes,
                                .max_threads = number_at(metadata, ".max_flat_workgroup_size:"),
                                .required_work_group = required_shape(metadata),
                                .sub_group_size = number_at(metadata, ".wavefront_size:")});
  }
  if (compiled.kernels.empty())
    throw RowFailure(Status::compile_error,
                     "clang reported no kernel's registers; the file needs a kernel, and clang must be 19 or later");
  return compiled;
}

}  // namespace

Toolchain clang_toolchain() {
  return {.name = "clang",
          .serves = [](const DeviceInfo& target) { return target.id.empty() && target.vendor == Vendor::amd; },
          .identify =
              [](const DeviceInfo& /*target*/) {
                const char* const libraries = std::getenv("ROCM_PATH");
                const std::string clang = find_clang();
                return fmt::format("{} {} {}", clang, change_stamp(clang), libraries ? libraries : "");
              },
          .compile = compile_with_clang};
}

}  // namespace warpsweep::opencl
