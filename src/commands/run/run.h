#pragma once

#include "process/compile_pool.h"
#include "process/device_finder.h"
#include "results/results.h"
#include "study/config/overrides.h"
#include "sweep/options.h"
#include "sweep/progress.h"

namespace warpsweep {

struct RunRequest {
  std::vector<std::string> studies;
  Overrides overrides;
  std::vector<std::string> devices;
  SweepOptions options;
  CompileOptions compile;
  std::filesystem::path out;
  bool resumes = false;
  bool names_timeout = false;
  bool checks = false;         // Under a sanitizer, in place of timing.
  bool checks_winners = true;  // For races in local memory.
  std::vector<std::string> command;
};

struct RunOutcome {
  Results results;
  std::filesystem::path folder;
  std::exception_ptr stopped_by;  // Null where the run came to its end and was saved.
};

// Throws before anything is measured. After that, whatever stops the run comes back with what was measured.
RunOutcome run(RunRequest request, Progress& progress);
RunOutcome run(RunRequest request, Progress& progress, DeviceFinder& finder);  // With a driver that has started.

// How many variants `run` would measure on one device. Compiles nothing.
std::uint64_t count_requested_variants(const RunRequest& request, Progress& progress);

}  // namespace warpsweep
