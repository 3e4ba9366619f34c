#pragma once

#include "commands/run/run.h"
#include "results/result_folder.h"
#include "sweep/problem_space.h"
#include "sweep/progress.h"
#include "sweep/session.h"

namespace warpsweep {

// Runs the spaces one after another on the session's device, passing over those that the folder has finished.
void run_spaces(Session& session, const std::vector<ProblemSpace>& spaces, const RunRequest& request,
                ResultFolder& folder, Progress& progress);

}  // namespace warpsweep
