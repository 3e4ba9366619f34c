#pragma once

#include "results/results.h"
#include "sweep/progress.h"

namespace warpsweep {

// Measures all the studies under probe/ anew, which also renews the ceilings that `run` holds rows against.
Results probe_device(const std::string& wanted_device, Progress& progress);

}  // namespace warpsweep
