#pragma once

#include "commands/run/run.h"

namespace warpsweep {

// Searches a recorded space as `run` would search a live one, with no device. Throws InputError or OutputError.
RunOutcome replay(const std::filesystem::path& recording, const RunRequest& request);

}  // namespace warpsweep
