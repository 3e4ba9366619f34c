#pragma once

#include "study/config/overrides.h"
#include "sweep/problem_space.h"

namespace warpsweep {

// Cuts each problem down to what a simulator runs in a moment. Axes that --set names stay as they are, and so do
// those that a data file, a constraint or a skip holds in place.
std::vector<ProblemSpace> shrunk(std::vector<ProblemSpace> spaces, const Overrides& overrides,
                                 const DeviceInfo& device);

}  // namespace warpsweep
