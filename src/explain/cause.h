#pragma once

#include <array>
#include <cstdint>

namespace warpsweep {

// What a row's time can be blamed on. docs/reasons.md describes each.
enum class Cause : std::uint8_t {
  none,
  launch,
  dispatch,
  transfer,
  bandwidth,
  cache_bandwidth,
  l1_bandwidth,
  shared_bandwidth,
  texture,
  constant,
  atomics,
  barrier,
  compute,
  integer,
  special_functions,
  tensor,
  issue,
  access_pattern,
  bank_conflicts,
  spills,
  divergence,
  tail,
  latency,
};

constexpr auto names_of(Cause /*tag*/) {
  return std::array{"unexplained",     "launch",       "dispatch",         "transfer",       "bandwidth",
                    "cache_bandwidth", "l1_bandwidth", "shared_bandwidth", "texture",        "constant",
                    "atomics",         "barrier",      "compute",          "integer",        "special_functions",
                    "tensor",          "issue",        "access_pattern",   "bank_conflicts", "spills",
                    "divergence",      "tail",         "latency"};
}

}  // namespace warpsweep
