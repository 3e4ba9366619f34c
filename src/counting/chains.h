#pragma once

#include "counting/code.h"

namespace warpsweep::counting {

// The longest chain of operations in a block that each need the one before.
struct Chain {
  double cycles = 0;
  const Operation* slowest = nullptr;
  int loads = 0;  // From global memory.
};

// One for each block that has operations. `load_cycles` holds the latency of each operation that reads global memory,
// and otherwise 0.
std::vector<Chain> chains_of(const Code& code, const std::vector<double>& load_cycles);

// Whether an operation needs its own result of the last turn.
bool feeds_itself(const Code& code, const Operation& operation);

}  // namespace warpsweep::counting
