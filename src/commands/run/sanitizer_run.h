#pragma once

#include "commands/run/run.h"
#include "results/result_folder.h"
#include "sweep/problem_space.h"

namespace warpsweep {

// Chooses a sanitizer that runs on a card where there is one, and else a simulator, and sets the request and the
// studies up for it. Throws NoDeviceError where neither is to be had.
void prepare_check(RunRequest& request, std::vector<Study>& studies);

// Runs every variant once under the sanitizer. A finding fails its row; nothing is timed.
void check_under_sanitizers(const DeviceInfo& device, const std::vector<ProblemSpace>& spaces,
                            const RunRequest& request, ResultFolder& folder, Progress& progress);

}  // namespace warpsweep
