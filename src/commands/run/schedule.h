#pragma once

#include <list>

#include "commands/run/run.h"
#include "process/device_finder.h"
#include "results/results.h"
#include "sweep/problem_space.h"

namespace warpsweep {

// What one device is to do.
struct Assignment {
  DeviceInfo device;
  bool has_whole_programs = false;  // Or else kernels.
  std::vector<ProblemSpace> spaces;
  std::unique_ptr<Worker> worker;  // The one that found the device, if no other assignment took it.
  bool is_the_only_one = false;
};

struct Schedule {
  std::list<Assignment> assignments;
  Results setup;
};

// Gives each study its devices and checks all its variants. The studies must outlive the schedule.
Schedule make_schedule(const std::vector<Study>& studies, const RunRequest& request, DeviceFinder& finder);

// As DeviceFinder::choose, among the back ends that the study has a source for.
std::vector<DeviceInfo> choose_devices(DeviceFinder& finder, const std::string& wanted, const Study& study);

NamedValues measurement_options(const RunRequest& request);  // As results record them.

// Throws InputError where a search is to start from a result that says nothing of these problems.
void require_common_variants(const std::vector<ProblemSpace>& spaces, const SweepOptions& options);

}  // namespace warpsweep
