#pragma once

#include "commands/tune/part.h"
#include "commands/tune/tune.h"

namespace warpsweep {

// Writes the parts' configs, and gives the run that sweeps them all. There is at least one part.
RunRequest sweep_of(std::vector<Part>& parts, const std::vector<CapturedKernel>& kernels, const TuneRequest& wanted,
                    double program_us, OutFolder& out, DeviceFinder& finder);

}  // namespace warpsweep
