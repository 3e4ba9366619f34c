#pragma once

#include "results/dispatch.h"

namespace warpsweep {

// A header for C and C++, with a lookup function for each study.
std::string dispatch_header(const std::vector<Dispatch>& studies, double allowed_loss);

}  // namespace warpsweep
