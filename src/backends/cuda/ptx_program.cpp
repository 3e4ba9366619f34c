#include "backends/cuda/ptx_program.h"

#include <fmt/format.h>

#include "backends/cuda/cubin.h"
#include "backends/seam/build_log.h"
#include "base/text.h"
#include "ptx/declarations.h"

namespace warpsweep::cuda {
namespace {

Parameter parameter_from(const ptx::Parameter& declared) {
  const auto bytes = static_cast<std::int64_t>(declared.bytes);
  if (declared.is_aggregate) return {.type_name = fmt::format("a struct or vector of {} bytes", bytes), .bytes = bytes};
  if (declared.is_float) return {.type_name = bytes == 8 ? "double" : "float", .bytes = bytes, .is_float = true};
  if (bytes == 8)
    return {
        .kind = Parameter::Kind::word, .type_name = "a pointer or a 64-bit integer", .bytes = bytes, .is_float = false};
  return {.type_name = fmt::format("a {}-bit integer", bytes * 8), .bytes = bytes, .is_float = false};
}

}  // namespace

CompiledProgram describe_program(std::string cubin, std::string ptx, const std::string& log,
                                 const std::map<std::string, std::string>& names) {
  CompiledProgram compiled{std::move(cubin), std::move(ptx)};
  compiled.target = word_after("' for '", log);
  const ptx::Declarations declarations = ptx::read_declarations(compiled.ptx);
  for (const ptx::Kernel& declared : declarations.kernels) {
    const bool is_named = names.contains(declared.name);
    CompiledKernel kernel{.name = is_named ? names.at(declared.name) : source_name(declared.name),
                          .symbol = declared.name,
                          .max_threads = declared.max_threads,
                          .required_work_group = declared.required_shape};
    // Including these libraries, or calling them from host code, adds kernels that are not the user's.
    if (!is_named && (kernel.name.starts_with("cub::") || kernel.name.starts_with("thrust::"))) continue;
    for (const ptx::Parameter& parameter : declared.parameters) kernel.parameters.push_back(parameter_from(parameter));
    compiled.kernels.push_back(std::move(kernel));
  }
  for (const ptx::Constant& constant : declarations.constants)
    compiled.constants.push_back({constant.name, static_cast<std::int64_t>(constant.bytes)});
  add_ptxas_resources(compiled, log);
  return compiled;
}

BuildStage stage_reached(const std::string& log) {
  if (mentions(log, {"ptxas error", "ptxas fatal"})) return BuildStage::certain;
  if (mentions(log, {"nvcc fatal", "nvrtc: error", "Command-line error", "unsupported GNU version",
                     "unsupported clang version"}))
    return BuildStage::starting;
  if (mentions(log, {"catastrophic error", "fatal error", "error: #error"})) return BuildStage::preprocessing;
  // A space often has many variants that a static_assert rules out, and a second compiler takes long to agree.
  bool only_asserts = mentions(log, {": error"});
  for (const std::string& line : split(log, '\n'))
    only_asserts &= !mentions(line, {": error"}) || mentions(line, {"static assertion failed"});
  return only_asserts ? BuildStage::certain : BuildStage::parsing;
}

}  // namespace warpsweep::cuda
