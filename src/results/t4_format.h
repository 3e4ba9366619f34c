#pragma once

#include "results/results.h"

namespace warpsweep {

// The rows as a T4 document, the autotuners' format for results. docs/other-tools.md describes it.
std::string results_t4(const Results& results);

}  // namespace warpsweep
