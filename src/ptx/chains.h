#pragma once

#include "ptx/instrument.h"

namespace warpsweep::ptx {

// The longest chain of instructions in a block that each need the one before.
struct Chain {
  double cycles = 0;
  const Instruction* slowest = nullptr;
};

// One for each block. `load_cycles` holds the latency of each instruction that reads global memory, and otherwise 0.
std::vector<Chain> chains_of(const Listing& listing, const std::vector<double>& load_cycles);

}  // namespace warpsweep::ptx
