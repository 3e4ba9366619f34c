#pragma once

#include <array>

#include "ptx/instrument.h"

namespace warpsweep::ptx {

// What a warp's instruction occupies. Every one takes an issue slot.
enum class Pipe : std::uint8_t { issue, fp32, fp64, fp16, multiply, logic, special, shuffle, spill, count };

// Warp instructions, or for `spill` the words that they move.
struct PipeLoad {
  std::array<double, static_cast<std::size_t>(Pipe::count)> all{};
  double& operator[](Pipe pipe) { return all.at(static_cast<std::size_t>(pipe)); }
  double operator[](Pipe pipe) const { return all.at(static_cast<std::size_t>(pipe)); }
};

// What one instruction of the listing became, over all its executions.
struct Executed {
  PipeLoad load;
  double busy_lane_share = 1;
  double spill_stores = 0;  // Of load[Pipe::spill].
};

// These give one for each instruction of the listing. The first estimates what the assembler will make of the PTX.
std::vector<Executed> executed_by_ptx(const Listing& listing, const std::vector<BlockCount>& counts);

// From `nvdisasm --print-line-info-ptx`, for sm_90 where `capability` is 90. None where that has no lines of this
// listing.
std::optional<std::vector<Executed>> executed_by_machine_code(const Listing& listing,
                                                              const std::vector<BlockCount>& counts,
                                                              const std::string& disassembly, int capability);

inline double busy_lane_share(const BlockCount& count) {
  return count.warps == 0 ? 1 : 1 - static_cast<double>(count.idle_lanes) / (32 * static_cast<double>(count.warps));
}

}  // namespace warpsweep::ptx
