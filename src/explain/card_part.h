#pragma once

#include <array>
#include <cstdint>

namespace warpsweep {

// What a kernel can keep busy. The costs of one part add up, and different parts work at once.
enum class CardPart : std::uint8_t {
  // Memory, and the bus to the host.
  dram,
  l2,
  l2_writes,
  l1,
  constant,
  texture,
  to_card,
  to_host,
  // A unit's pipes.
  issue,
  fp32,
  fp64,
  fp16,
  multiply,
  logic,
  special,
  tensor,
  barrier,
  // Where atomics queue.
  atomic_units,
  one_address,
  one_address_by_warp,
  one_slice,
  // Time in which none of those is busy.
  launch,
  dispatch,
  units,
  waits,
};

constexpr auto names_of(CardPart /*tag*/) {
  return std::array{"dram",      "l2",      "l2_writes",    "l1",          "constant",
                    "texture",   "to_card", "to_host",      "issue",       "fp32",
                    "fp64",      "fp16",    "multiply",     "logic",       "special",
                    "tensor",    "barrier", "atomic_units", "one_address", "one_address_by_warp",
                    "one_slice", "launch",  "dispatch",     "units",       "waits"};
}

constexpr bool is_ordinary_pipe(CardPart part) { return part >= CardPart::issue && part <= CardPart::special; }

}  // namespace warpsweep
