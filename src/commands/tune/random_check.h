#pragma once

#include "commands/run/run.h"
#include "commands/tune/part.h"

namespace warpsweep {

// The program's data may leave paths of a kernel untried. So each candidate that might not hold for every input runs
// beside the program's own launch on random floats, and is withdrawn if it gives another output, faults or hangs.
void check_on_random_data(std::vector<Part>& parts, const RunRequest& sweep, const std::filesystem::path& work_folder,
                          DeviceFinder& finder);

}  // namespace warpsweep
