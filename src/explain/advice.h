#pragma once

#include "explain/finding.h"
#include "results/row.h"

namespace warpsweep {

// For each limit that was named: its source lines, the usual cure, and the most that the cure could gain.
std::vector<Advice> advice_for(const Finding& finding, const Evidence& evidence);

}  // namespace warpsweep
