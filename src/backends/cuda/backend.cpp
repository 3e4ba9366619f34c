#include "backends/cuda/backend.h"

#include <fmt/format.h>

#include <algorithm>

#include "backends/cuda/capture_support.h"
#include "backends/cuda/cubin.h"
#include "backends/cuda/cubin_editing.h"
#include "backends/cuda/headers.h"
#include "backends/cuda/runtime.h"
#include "backends/cuda/toolchains.h"
#include "backends/cuda/toolkit.h"
#include "backends/seam/build_log.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/tool.h"

namespace warpsweep::cuda {
namespace {

void check_constant_symbol(const Buffer& buffer, const CompiledProgram& program) {
  const auto symbol = std::ranges::find(program.constants, buffer.name, &ConstantSymbol::name);
  if (symbol == program.constants.end()) {
    throw RowFailure(Status::skipped, fmt::format("CUDA reaches constant memory only through a __constant__ variable, "
                                                  "and the source has none named '{}'",
                                                  buffer.name));
  }
  if (symbol->bytes < buffer.bytes()) {
    throw RowFailure(Status::compile_error, fmt::format("'{}' has {} bytes, but its __constant__ variable holds {}",
                                                        buffer.name, buffer.bytes(), symbol->bytes));
  }
}

// A handle's parameter says nothing of its kind, so the instructions have to.
void adapt_texture(Buffer& buffer, const std::string& ptx) {
  if (!ptx.empty() && !mentions(ptx, {".3d."})) buffer.depth = 1;
  buffer.is_surface |= mentions(ptx, {"suld."}) && !mentions(ptx, {"tex.", "tld4."});
}

// CUDA has no parameters for samplers, and needs none for constant or dynamic shared memory, though a portable
// kernel keeps placeholders for those two.
void adapt_launch(Launch& launch, Plan& plan, const CompiledKernel& kernel, const CompiledProgram& program) {
  std::erase_if(launch.arguments, [](const Argument& argument) { return argument.kind == Argument::Kind::sampler; });
  launch.shared_bytes = launch.dynamic_shared_bytes();
  for (Argument& argument : launch.arguments) {
    argument.shared_bytes = 0;
    if (plan.lies_in(Space::texture, argument)) adapt_texture(plan.buffers[argument.buffer], program.ptx);
    if (!plan.lies_in(Space::constant, argument)) continue;
    Buffer& buffer = plan.buffers[argument.buffer];
    check_constant_symbol(buffer, program);
    buffer.variable = buffer.name;
  }
  if (launch.arguments.size() == kernel.parameters.size()) return;
  std::erase_if(launch.arguments, [&](const Argument& argument) {
    return argument.kind == Argument::Kind::shared || plan.lies_in(Space::constant, argument);
  });
}

std::optional<std::string> disassemble(const std::string& cubin, const std::string& symbol) {
  const MemoryFile file(cubin);
  std::vector<std::string> arguments{"-sass", file.path()};
  if (!symbol.empty()) arguments.insert(arguments.end(), {"-fun", symbol});
  const auto result = run_reader("cuobjdump", arguments);
  if (!result) return std::nullopt;
  if (!result->succeeded) throw NoDeviceError("cuobjdump failed: " + trimmed(result->output));
  return result->output;
}

std::string disassemble_by_ptx_line(const CompiledProgram& program, const std::string& architecture) try {
  // Another back end's program, or one without line information, is assembled again: for the card, whatever older
  // chip its PTX names.
  const bool has_lines = program.binary.find(".nv_debug_line_sass") != std::string::npos;
  const Program ptx{.file_name = "kernel.ptx", .text = program.ptx, .options = {"-lineinfo"}};
  const MemoryFile file(
      has_lines ? program.binary : ptxas_toolchain().compile(ptx, {.architecture = architecture}, "warpsweep-").binary);
  const auto result = run_reader("nvdisasm", {"--print-code", "--print-line-info-ptx", file.path()});
  return result && result->succeeded ? result->output : "";
} catch (const std::runtime_error&) {
  throw_if_interrupted();
  return "";
}

std::optional<MachineKernel> machine_kernel_of(const std::string& binary, const std::string& symbol) {
  MachineKernel kernel = kernel_to_edit(binary, symbol);
  const MemoryFile file(binary);
  const auto result = run_reader("nvdisasm", {"--print-code", "--print-line-info-inline", "--cuda-function-index",
                                              std::to_string(Cubin(binary).number_of_kernel(symbol)), file.path()});
  if (!result) return std::nullopt;
  const std::size_t start = result->output.find("\n" + symbol + ":");
  if (!result->succeeded || start == std::string::npos)
    throw RowFailure(Status::skipped, "nvdisasm failed: " + first_line(trimmed(result->output)));
  kernel.listing = result->output.substr(start, result->output.find("\n\t.section", start) - start);
  return kernel;
}

std::string launch_bounds_options(const std::string& symbol, std::int64_t threads, std::int64_t groups) {
  if (groups == 0) return "--entry=" + symbol;
  return fmt::format("--entry={} --maxntid={} --minnctapersm={} --override-directive-values", symbol, threads, groups);
}

std::vector<std::string> sanitizer_pass(const char* tool) {
  return {"--tool", tool, "--show-backtrace", "device", "--report-api-errors", "no", "--print-limit", "4"};
}

}  // namespace

Backend backend() {
  std::vector<std::string> standard_headers = standard_header_names();
  standard_headers.emplace_back("cuda/std/cstdint");
  return {
      .name = "cuda",
      .title = "CUDA",
      .language = {.name = "cuda",
                   .source_endings = {".cu", ".cuh"},
                   .compiled_endings = {".ptx", ".cubin"},
                   .has_libraries = true,
                   .standard_headers = standard_headers,
                   .kernel_keyword = "__global__",
                   .device_keyword = "__device__",
                   .predefined_macros = {"__CUDACC__ 1", "__CUDACC_RTC__ 1", "__CUDA_ARCH__ 900", "__cplusplus 201703"},
                   .texture_types = "cudaTextureObject_t cudaSurfaceObject_t",
                   .undefined_marks = {"error: identifier \""}},
      .toolchains = {nvrtc_toolchain(), nvcc_toolchain(), ptxas_toolchain(), cubin_toolchain()},
      .runtime = {list_devices, open, correct_twin, keep_awake},
      .sanitizer = {.tool = "compute-sanitizer",
                    .cure = "compute-sanitizer, from the CUDA Toolkit, on the PATH",
                    .passes = {sanitizer_pass("memcheck"), sanitizer_pass("racecheck"), sanitizer_pass("synccheck")}},
      .tool_folders = toolkit_programs(),
      .register_option = "--maxrregcount=",
      .takes_ptx = true,
      .takes_portable_files = true,
      .has_constant_symbols = true,
      .has_addresses = true,
      .has_counters = true,
      .has_kernel_stamps = true,
      .launch_sets_shared_bytes = true,
      .t1_size_counts_groups = true,
      .adapt_launch = adapt_launch,
      .disassemble = disassemble,
      .disassemble_by_ptx_line = disassemble_by_ptx_line,
      .machine_kernel_of = machine_kernel_of,
      .with_edit = with_edit,
      .launch_bounds_options = launch_bounds_options,
#ifdef WARPSWEEP_CAPTURES_CUDA
      .capture_environment = capture_environment,
#endif
      .complete_capture = complete_capture};
}

}  // namespace warpsweep::cuda
