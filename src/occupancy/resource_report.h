#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace warpsweep::occupancy {

// What a compiler says that one kernel uses. Stack and spills are per thread. From ptxas they cover the kernel's own
// body, because its log does not say which kernel calls a function that was not inlined.
struct ResourceReport {
  std::int64_t registers = 0;              // On AMD, VGPRs.
  std::int64_t accumulator_registers = 0;  // AGPRs
  std::int64_t scalar_registers = 0;       // SGPRs
  std::optional<std::int64_t> barriers;    // clang and older ptxas do not tell.
  std::int64_t shared_bytes = 0;           // Static shared memory only.
  std::int64_t stack_bytes = 0;            // On AMD, scratch.

  std::int64_t spill_store_bytes = 0;  // ptxas counts spills in bytes,
  std::int64_t spill_load_bytes = 0;
  std::int64_t spilled_registers = 0;  // and clang in registers.
  std::int64_t spilled_scalar_registers = 0;

  std::optional<std::int64_t> sub_groups_per_simd;  // clang's own occupancy, an upper bound.

  // Leaves out scalar registers, which spill into the lanes of a vector register rather than to memory.
  std::int64_t spill_bytes() const { return spill_store_bytes + 4 * spilled_registers; }
};

// By the kernel's name in the binary, so mangled for C++. A kernel whose figures are not all there is left out.
using ResourceReports = std::map<std::string, ResourceReport>;

// Reads the log of `ptxas -v`, as the options --ptxas-options=-v and -cl-nv-verbose also print it.
ResourceReports parse_ptxas_log(std::string_view log);

// Reads clang's -Rpass-analysis=kernel-resource-usage remarks for an AMD target.
ResourceReports parse_clang_remarks(std::string_view log);

}  // namespace warpsweep::occupancy
