#include "commands/run/schedule.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "backends/table.h"
#include "base/clock.h"
#include "base/enum_names.h"
#include "base/version.h"
#include "commands/run/sanitizer_run.h"
#include "commands/run/shrink.h"
#include "sweep/guided_search.h"

namespace warpsweep {
NamedValues measurement_options(const RunRequest& request) {
  const SweepOptions& options = request.options;
  NamedValues values{{"seed", Value(static_cast<std::int64_t>(options.seed))},
                     {"samples", Value(static_cast<std::int64_t>(options.samples.least_samples))}};
  const auto add_list = [&](const char* name, const std::vector<std::string>& items, const char* separator) {
    if (!items.empty()) values.emplace_back(name, Value(fmt::to_string(fmt::join(items, separator))));
  };
  add_list("work_group", request.overrides.work_groups, ",");
  add_list("memory", request.overrides.memory, ",");
  add_list("set", request.overrides.sets, " ");
  if (request.overrides.cache) values.emplace_back("cache", Value(name_of(*request.overrides.cache)));
  if (options.budget) values.emplace_back("budget", Value(static_cast<std::int64_t>(*options.budget)));
  if (options.time_budget_s) values.emplace_back("time_budget_s", Value(*options.time_budget_s));
  if (options.strategy == Strategy::guided) values.emplace_back("search", Value(name_of(options.strategy)));
  if (options.shard.count > 1)
    values.emplace_back("shard", Value(fmt::format("{}/{}", options.shard.index, options.shard.count)));
  const Deadlines& deadlines = request.compile.deadlines;
  if (deadlines.run_s != Deadlines{}.run_s) values.emplace_back("timeout_s", Value(deadlines.run_s));
  if (deadlines.compile_s != Deadlines{}.compile_s)
    values.emplace_back("compile_timeout_s", Value(deadlines.compile_s));
  if (request.checks) values.emplace_back("check", Value(true));
  if (options.counts) values.emplace_back("counters", Value(true));
  if (options.saves_outputs) values.emplace_back("save_outputs", Value(true));
  if (options.stops_early) values.emplace_back("stop_early", Value(true));
  if (options.reads_kernel_stamps) values.emplace_back("timing", Value("kernel"));
  if (options.measures_energy) values.emplace_back("energy", Value(true));
  if (options.objective != Objective::time) values.emplace_back("objective", Value(name_of(options.objective)));
  return values;
}

void require_common_variants(const std::vector<ProblemSpace>& spaces, const SweepOptions& options) {
  if (!options.earlier ||
      std::ranges::any_of(spaces, [&](const ProblemSpace& space) { return shares_variants(space, *options.earlier); }))
    return;
  throw InputError("--start-from: none of its rows has the parameters, memory type and shape of a variant here");
}

namespace {

void require_instruments(const Study& study, const DeviceInfo& device, const SweepOptions& options) {
  if (study.runs_a_program() && (options.measures_energy || options.reads_kernel_stamps))
    throw InputError(fmt::format("--energy and --timing are for kernels, and {} runs a whole program", study.name));
  if (options.measures_energy && device.vendor != Vendor::nvidia)
    throw NoDeviceError(fmt::format("--energy needs the energy counter of an NVIDIA card, and {} ({}) has none",
                                    device.id, device.name));
  if (options.reads_kernel_stamps && !backend_of(device).has_kernel_stamps) {
    throw NoDeviceError(fmt::format("--timing kernel needs {}, so it cannot time {}",
                                    std::ranges::find_if(all_backends(), &Backend::has_kernel_stamps)->title,
                                    device.id));
  }
}

std::vector<DeviceInfo> devices_for(const Study& study, const RunRequest& request, DeviceFinder& finder) {
  std::vector<DeviceInfo> devices;
  for (const std::string& wanted :
       request.devices.empty() ? std::vector{study.device} : comma_separated(request.devices)) {
    for (DeviceInfo& device : request.checks ? checking_devices(finder, wanted, study, request.compile.deadlines)
                                             : choose_devices(finder, wanted, study)) {
      if (std::ranges::find(devices, device.id, &DeviceInfo::id) == devices.end()) devices.push_back(std::move(device));
    }
  }
  if (study.runs_a_program() && devices.size() > 1)
    throw InputError(fmt::format("{}: a program chooses its own device, so name only one", study.name));
  return devices;
}

Assignment& assignment_for(const Study& study, const DeviceInfo& device, Schedule& schedule, DeviceFinder& finder) {
  for (Assignment& each : schedule.assignments) {
    if (each.device.id == device.id && each.has_whole_programs == study.runs_a_program()) return each;
  }
  if (std::ranges::count(schedule.setup.devices, device.id, &DeviceInfo::id) == 0)
    schedule.setup.devices.push_back(device);
  return schedule.assignments.emplace_back(Assignment{
      .device = device, .has_whole_programs = study.runs_a_program(), .worker = finder.take_worker(device.backend)});
}

}  // namespace

Schedule make_schedule(const std::vector<Study>& studies, const RunRequest& request, DeviceFinder& finder) {
  Schedule schedule{.setup = {.tool_version = version,
                              .command = request.command,
                              .options = measurement_options(request),
                              .started_at = utc_timestamp()}};
  for (const Study& study : studies) {
    StudyRecord& record = schedule.setup.studies.emplace_back(
        StudyRecord{study.name, study.description, study.file_name, study.config_json});
    for (const DeviceInfo& device : devices_for(study, request, finder)) {
      require_instruments(study, device, request.options);
      Assignment& assignment = assignment_for(study, device, schedule, finder);
      std::vector<ProblemSpace> spaces = problem_spaces_of(study, device, request.options);
      if (request.checks) spaces = shrunk(std::move(spaces), request.overrides, device);
      record.files.merge(check_spaces(spaces, device));
      std::ranges::move(spaces, std::back_inserter(assignment.spaces));
    }
  }
  if (!schedule.assignments.empty()) require_common_variants(schedule.assignments.front().spaces, request.options);
  const bool found_no_card =
      std::ranges::none_of(schedule.setup.devices, &DeviceInfo::is_gpu) && request.devices.empty();
  schedule.setup.notes = found_no_card ? finder.notes() : finder.unserved();
  return schedule;
}

std::vector<DeviceInfo> choose_devices(DeviceFinder& finder, const std::string& wanted, const Study& study) {
  try {
    return finder.choose(wanted, study.backends());
  } catch (const NoDeviceError& error) {
    throw NoDeviceError(fmt::format("{}: {}", study.name, error.what()));
  }
}

}  // namespace warpsweep
