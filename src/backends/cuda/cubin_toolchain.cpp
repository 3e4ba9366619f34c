#include <fmt/format.h>

#include <algorithm>

#include "backends/cuda/cubin.h"
#include "backends/cuda/toolchains.h"
#include "backends/cuda/toolkit.h"
#include "backends/seam/build_log.h"

namespace warpsweep::cuda {
namespace {

void add_record(CompiledKernel& kernel, Attribute attribute, std::string_view value) {
  const auto word = [&](std::size_t i) -> std::int64_t { return item_at<std::uint32_t>(value, 4 * i); };
  if (attribute == Attribute::barriers) kernel.barriers = item_at<std::uint8_t>(value, 0);
  if (attribute == Attribute::max_threads) kernel.max_threads = Shape{{word(0), word(1), word(2)}}.total();
  if (attribute == Attribute::required_threads) kernel.required_work_group = Shape{{word(0), word(1), word(2)}};
}

CompiledKernel kernel_in(const Cubin& cubin, const std::string& symbol, std::uint32_t index) {
  // Older compilers put the barriers among the flags of the code's section.
  CompiledKernel kernel{.name = source_name(symbol),
                        .symbol = symbol,
                        .barriers = (cubin.section(".text." + symbol).sh_flags >> 20U) & 0x1fU};
  for (const auto& [attribute, value] : records_in(cubin.content(".nv.info." + symbol)))
    add_record(kernel, attribute, value);
  for (const ParameterPlace& place : cubin.parameters_of(symbol)) {
    kernel.parameters.push_back({.kind = place.bytes == 8 ? Parameter::Kind::word : Parameter::Kind::value,
                                 .type_name = fmt::format("{} bytes", place.bytes),
                                 .bytes = static_cast<std::int64_t>(place.bytes)});
  }
  for (const auto& [attribute, value] : records_in(cubin.content(".nv.info"))) {
    if (value.size() != 8 || item_at<std::uint32_t>(value, 0) != index) continue;
    if (attribute == Attribute::registers) kernel.registers = item_at<std::uint32_t>(value, 4);
    if (attribute == Attribute::frame_size) kernel.stack_bytes = item_at<std::uint32_t>(value, 4);
  }
  // From sm_90 on, the section includes the KiB that the driver reserves.
  const auto section_bytes = static_cast<std::int64_t>(cubin.section(".nv.shared." + symbol).sh_size);
  kernel.shared_bytes = std::max<std::int64_t>(section_bytes - (cubin.architecture() >= 90 ? 1024 : 0), 0);
  return kernel;
}

CompiledProgram describe_cubin(const Program& program, const DeviceInfo& /*target*/,
                               const std::string& /*scratch_prefix*/) try {
  const Cubin cubin(program.text);
  CompiledProgram compiled{
      .binary = program.text, .ptx = program.ptx, .target = fmt::format("sm_{}", cubin.architecture())};
  // One that was built with line information holds its PTX, whose lines the machine code names.
  if (const std::string_view lines = cubin.content(".nv_debug_ptx_txt"); compiled.ptx.empty())
    std::ranges::replace_copy(lines, std::back_inserter(compiled.ptx), '\0', '\n');
  for (std::uint32_t index = 0; const CubinSymbol& symbol : cubin.symbols()) {
    if (symbol.is_kernel) compiled.kernels.push_back(kernel_in(cubin, symbol.name, index));
    if (symbol.is_variable && symbol.section == ".nv.constant3")
      compiled.constants.push_back({symbol.name, static_cast<std::int64_t>(symbol.bytes)});
    ++index;
  }
  return compiled;
} catch (const std::out_of_range&) {
  fail_build("this is not a whole cubin; 'nvcc -cubin' makes one");
}

}  // namespace

Toolchain cubin_toolchain() {
  return {.name = "none",
          .compiled_ending = ".cubin",
          .serves = is_nvidia,
          .identify = [](const DeviceInfo& /*target*/) { return std::string(); },
          .compile = describe_cubin};
}

}  // namespace warpsweep::cuda
