#pragma once

#include "commands/run/run.h"
#include "commands/tune/part.h"

namespace warpsweep {

bool needs_race_check(const Part& part);

// Runs each part's best candidate on a few groups under the back end's sanitizer, where that is installed and can see
// something. One with a finding gives way to the next.
void check_for_races(std::vector<Part>& parts, const RunRequest& sweep, const std::filesystem::path& work_folder);

// A larger group that no checker has seen could overrun a local array.
void withdraw_unchecked_arrays(Part& part);

}  // namespace warpsweep
