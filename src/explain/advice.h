#pragma once

#include "explain/finding.h"
#include "results/row.h"

namespace warpsweep {

// For each limit that was named: its source lines, their cure, and what that would gain. The best forecast comes first.
std::vector<Advice> advice_for(const Finding& finding, const Evidence& evidence);

}  // namespace warpsweep
