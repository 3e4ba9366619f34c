#pragma once

#include <optional>

#include "commands/run/run.h"
#include "commands/run/sanitizer_report.h"
#include "plan/status.h"
#include "process/device_finder.h"
#include "results/result_folder.h"
#include "sweep/problem_space.h"

namespace warpsweep {

struct SanitizerOutcome {
  std::optional<SanitizerFinding> finding;
  std::optional<RowFailure> failure;  // Why the kernels did not run to their end.
};

void add_sanitizer_options(Study& study);

// Of a back end whose sanitizer is a simulator. Throws NoDeviceError.
DeviceInfo simulated_device(const Backend& backend, const Deadlines& deadlines);

// Runs one variant, of a study that has the sanitizer's options, on that device.
SanitizerOutcome run_in_simulator(const ResolvedVariant& variant, const DeviceInfo& simulator,
                                  const RunRequest& request);

// Adds the sanitizers' options to the studies. Where the request names no device, it chooses a sanitizer that runs on
// a card if there is one, and else a simulator. Throws NoDeviceError.
void prepare_check(RunRequest& request, std::vector<Study>& studies);

// The devices that a run would take, each replaced by its back end's simulator if the sanitizer is one. Throws
// NoDeviceError where a sanitizer is missing.
std::vector<DeviceInfo> checking_devices(DeviceFinder& finder, const std::string& wanted, const Study& study,
                                         const Deadlines& deadlines);

// Runs every planned variant once under the sanitizer. A finding fails its row; nothing is timed.
void check_under_sanitizers(const DeviceInfo& device, const std::vector<ProblemSpace>& spaces,
                            const RunRequest& request, ResultFolder& folder, Progress& progress);

}  // namespace warpsweep
