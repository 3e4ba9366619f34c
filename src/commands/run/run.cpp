#include "commands/run/run.h"

#include <algorithm>
#include <future>

#include "base/clock.h"
#include "base/enum_names.h"
#include "commands/run/device_run.h"
#include "commands/run/sanitizer_run.h"
#include "commands/run/schedule.h"
#include "process/remote_bench.h"
#include "study/catalogue.h"
#include "study/dry_run.h"
#include "study/lint/swapped_arguments.h"
#include "study/resolve/program_builder.h"
#include "whole_program/program_bench.h"

namespace warpsweep {
namespace {

using WallTimes = std::map<std::string, double>;

std::vector<Study> requested_studies(const RunRequest& request, Progress& progress) {
  std::vector<Study> studies =
      load_studies(request.studies.empty() ? std::vector<std::string>{"workgroup"} : request.studies);
  apply_overrides(studies, request.overrides);
  for (const Study& study : studies) {
    for (const Recipe& recipe : study.recipes) {
      for (const std::string& warning : recipe.warnings) progress.warn(warning);
    }
  }
  return studies;
}

void warn_of_swapped_arguments(const Assignment& assignment, Progress& progress) {
  for (const ProblemSpace& space : assignment.spaces) {
    const Plan plan = space.resolve(space.chosen.front(), assignment.device).plan;
    for (const std::string& warning :
         swapped_argument_warnings(space.recipe_of(space.chosen.front()), plan, assignment.device.backend))
      progress.warn(warning);
  }
}

std::set<AddressRange> fixed_ranges_of(const Assignment& assignment) {
  std::set<AddressRange> ranges;
  for (const ProblemSpace& space : assignment.spaces) {
    const ResolvedVariant first = space.resolve(space.chosen.front(), assignment.device);
    if (first.plan.footprint_bytes() <= assignment.device.memory_bytes) ranges.merge(first.plan.fixed_ranges());
  }
  return ranges;
}

// Equal for devices that may be one card. Only NVIDIA's drivers give a card the same UUID through every back end.
std::string card_of(const DeviceInfo& device, const std::vector<DeviceInfo>& all) {
  const bool is_told_apart = std::ranges::all_of(all, [&](const DeviceInfo& other) {
    return !other.is_gpu || other.vendor != device.vendor ||
           (!other.uuid.empty() && (other.vendor == Vendor::nvidia || other.driver == device.driver));
  });
  return is_told_apart ? device.uuid : name_of(device.vendor);
}

// One card's back ends take turns, and a CPU waits for the cards, whose compilers would disturb it.
// Whole programs come last, since each chooses its own card.
std::vector<std::map<std::string, std::vector<Assignment*>>> stages_of(Schedule& schedule) {
  std::vector<std::map<std::string, std::vector<Assignment*>>> stages(3);
  for (Assignment& assignment : schedule.assignments) {
    const DeviceInfo& device = assignment.device;
    const std::string card = card_of(device, schedule.setup.devices);
    assignment.is_the_only_one = schedule.assignments.size() == 1;
    if (assignment.has_whole_programs) {
      stages[2][""].push_back(&assignment);
    } else {
      stages[device.is_gpu ? 0 : 1][device.is_gpu ? card : ""].push_back(&assignment);
    }
  }
  return stages;
}

WallTimes run_kernels(Assignment& assignment, const RunRequest& request, ResultFolder& folder, Progress& progress) {
  const DeviceInfo& device = assignment.device;
  CompilePool compiler(device, request.compile);
  RemoteBench bench(device,
                    {.seed = request.options.seed,
                     .reads_kernel_stamps = request.options.reads_kernel_stamps,
                     .measures_energy = request.options.measures_energy},
                    request.compile, compiler, support_programs(device), std::move(assignment.worker),
                    fixed_ranges_of(assignment));
  Session session{device, request.options, compiler, bench, &bench};
  run_spaces(session, assignment.spaces, request, folder, progress);
  if (assignment.is_the_only_one && device.is_gpu && !device.is_exclusive) stop_awaiting_children();
  compiler.dismiss_workers();  // They end while the device's worker does.
  return session.wall_s;
}

WallTimes run_programs(Assignment& assignment, const RunRequest& request, ResultFolder& folder, Progress& progress) {
  assignment.worker.reset();
  SweepOptions options = request.options;
  options.explains = options.counts = false;
  Builder builder(request.compile);
  ProgramBench bench(assignment.device, builder, request.compile.deadlines.run_s);
  Session session{assignment.device, options, builder, bench, nullptr};
  run_spaces(session, assignment.spaces, request, folder, progress);
  return session.wall_s;
}

WallTimes run_in_turn(const std::vector<Assignment*>& assignments, const RunRequest& request, ResultFolder& folder,
                      Progress& progress) {
  WallTimes wall_s;
  for (Assignment* assignment : assignments) {
    if (request.checks) {
      assignment->worker.reset();
      check_under_sanitizers(assignment->device, assignment->spaces, request, folder, progress);
      continue;
    }
    const auto run_all = assignment->has_whole_programs ? run_programs : run_kernels;
    for (const auto& [name, seconds] : run_all(*assignment, request, folder, progress)) wall_s[name] += seconds;
  }
  return wall_s;
}

// Returns the first thing that stopped a device. The other cards go on.
std::exception_ptr run_schedule(Schedule& schedule, const RunRequest& request, ResultFolder& folder, Progress& progress,
                                WallTimes& wall_s) {
  std::exception_ptr stopped_by;
  for (const auto& stage : stages_of(schedule)) {
    std::vector<std::future<WallTimes>> cards;
    cards.reserve(stage.size());
    for (const auto& [card, assignments] : stage)
      cards.push_back(
          std::async(std::launch::async, run_in_turn, assignments, request, std::ref(folder), std::ref(progress)));
    for (auto& card : cards) {
      try {
        for (const auto& [name, seconds] : card.get()) wall_s[name] += seconds;
      } catch (...) {
        if (!stopped_by) stopped_by = std::current_exception();
      }
    }
  }
  return stopped_by;
}

}  // namespace

RunOutcome run(RunRequest request, Progress& progress) {
  DeviceFinder finder({}, request.compile.deadlines);
  return run(std::move(request), progress, finder);
}

RunOutcome run(RunRequest request, Progress& progress, DeviceFinder& finder) {
  const double start_s = monotonic_s();
  std::vector<Study> studies = requested_studies(request, progress);
  if (request.checks) prepare_check(request, studies);
  Schedule schedule = make_schedule(studies, request, finder);
  finder.dismiss_workers();
  ResultFolder folder(request.out, schedule.setup, request.resumes);
  if (const auto& notice = folder.restart_notice()) progress.warn(*notice);
  for (const Assignment& assignment : schedule.assignments) {
    warn_of_swapped_arguments(assignment, progress);
    for (const ProblemSpace& space : assignment.spaces) progress.expect(static_cast<double>(space.planned));
  }

  WallTimes wall_s{{"start", monotonic_s() - start_s}};
  RunOutcome outcome{.folder = folder.path(), .stopped_by = run_schedule(schedule, request, folder, progress, wall_s)};
  outcome.results = folder.results();
  outcome.results.complete = !outcome.stopped_by;
  wall_s["total"] = monotonic_s() - start_s;
  for (const auto& [name, seconds] : wall_s) outcome.results.wall_s[name] += seconds;
  try {
    folder.close(outcome.results);
  } catch (const OutputError&) {
    outcome.stopped_by = std::current_exception();
  }
  return outcome;
}

std::uint64_t count_requested_variants(const RunRequest& request, Progress& progress) {
  DeviceFinder finder;
  std::uint64_t count = 0;
  for (const Study& study : requested_studies(request, progress)) {
    const bool is_thinned = request.options.budget || request.options.time_budget_s || request.options.shard.count > 1;
    const std::string wanted = request.devices.empty() ? study.device : comma_separated(request.devices).front();
    const auto found = std::ranges::any_of(study.recipes, space_needs_device)
                           ? std::optional(choose_devices(finder, wanted, study).front())
                           : std::nullopt;
    for (const Recipe& recipe : study.recipes) {
      for (const std::string& warning : dry_run(recipe, found)) progress.warn(warning);
    }
    const DeviceInfo device = found.value_or(DeviceInfo{.backend = study.backends().front()});
    if (!is_thinned && !study.first().baseline && !study.first().work_group.is_auto && !study.has_rivals()) {
      count += count_variants(study.first(), &device);
      continue;
    }
    for (const ProblemSpace& space : problem_spaces_of(study, device, request.options)) count += space.planned;
  }
  return count;
}

}  // namespace warpsweep
