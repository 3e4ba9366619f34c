#include "explain/explainer.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "backends/table.h"
#include "base/clock.h"
#include "base/enum_names.h"
#include "base/units.h"
#include "explain/experiments.h"
#include "results/reason.h"
#include "sweep/rounds.h"

namespace warpsweep {
namespace {

// The rows that the verdict speaks of come first, since the time for experiments may run out.
std::vector<Row*> by_importance(std::vector<Row>& rows) {
  std::vector<Row*> timed;
  for (Row& row : rows) {
    if (row.is_timed()) timed.push_back(&row);
  }
  std::ranges::stable_sort(timed, {}, &Row::median_us);
  std::vector<const Row*> spoken_of = best_of_each_memory({timed.begin(), timed.end()});
  if (!timed.empty()) spoken_of.push_back(timed.back());
  std::ranges::stable_partition(timed, [&](const Row* row) { return std::ranges::count(spoken_of, row) > 0; });
  return timed;
}

// The busiest unit's groups over the mean.
double imbalance_of(const Plan& plan, const DeviceInfo& device) {
  const std::vector<const Launch*> launches = plan.launches();
  if (launches.size() != 1) return 1;
  const std::int64_t groups = launches.front()->groups.total();
  return static_cast<double>(round_up(groups, device.units)) / static_cast<double>(groups);
}

}  // namespace

Explainer::Explainer(Session& session, Progress& progress)
    : session_(session), progress_(progress), ceilings_(session), counts_(session.options.counts) {
  if (counts_ && !backend_of(session.device).has_counters) {
    const auto able = std::ranges::find_if(all_backends(), &Backend::has_counters);
    progress.warn(fmt::format("--counters needs {}, so {} goes on without them", able->title, session.device.id));
    counts_ = false;
  }
  if (!session.options.explains) return;
  ceilings_.prefetch({"launch", "dram"});
  if (session.device.vendor == Vendor::nvidia) ceilings_.prefetch({"l2", "l1", "fp32"});
}

void Explainer::explain(const ProblemSpace& space, std::vector<Row>& rows) {
  if (!session_.options.explains && !counts_) return;
  // The ceilings' own compiling and sampling belong to this too.
  const std::map<std::string, double> wall_before_s = session_.wall_s;
  const double start_s = monotonic_s();
  const std::vector<Row*> timed = by_importance(rows);
  double experiments_left_s = 0.2 + 0.002 * static_cast<double>(timed.size());
  for (std::size_t first = 0; first < timed.size(); first += cohort_size) {
    const auto at = [&](std::size_t index) {
      return timed.begin() + static_cast<std::ptrdiff_t>(std::min(index, timed.size()));
    };
    std::vector<Case> cases = open_cases(space, {at(first), at(first + cohort_size)});
    for (Case& each : cases) conclude(each, experiments_left_s);
    session_.bench.forget_plans_except({});
  }
  if (!ceilings_.failure().empty()) progress_.warn(ceilings_.failure());
  session_.wall_s = wall_before_s;
  session_.wall_s["explain"] += monotonic_s() - start_s;
}

std::vector<Explainer::Case> Explainer::open_cases(const ProblemSpace& space, const std::vector<Row*>& rows) {
  for (const Row* row : rows)
    prefetch_job(space.resolve(row->variant, session_.device), session_.device, session_.compiler);
  std::vector<Case> cases;
  std::vector<std::future<std::optional<Traffic>>> traces;
  for (Row* row : rows) {
    try {
      const Job& job =
          cases.emplace_back(Case{row, session_.job_for(space.resolve(row->variant, session_.device))}).job;
      traces.push_back(std::async(std::launch::async, trace_traffic, job));
    } catch (const RowFailure&) {
      row->bound = Finding().bound;
    }
  }
  for (std::size_t i = 0; i < cases.size(); ++i) {
    Case& each = cases[i];
    each.traffic = traces[i].get();
    if (session_.options.explains) each.demands = demands_of(*each.row, each.job.plan, each.traffic, session_.device);
    for (const Demand& demand : each.demands) ceilings_.prefetch({demand.ceiling.study});
  }
  return cases;
}

double Explainer::launch_floor_us(const Row& row, const Plan& plan) {
  const auto time_us = [&](const char* study) { return figure_of(ceilings_.rows(study), "median_us").value_or(0); };
  const auto later_steps =
      static_cast<double>(ceil_div(std::ssize(plan.steps), static_cast<std::int64_t>(plan.queues())) - 1);
  return time_us(row.batch > 1 ? "launch-batched" : "launch") +
         (later_steps > 0 ? later_steps * time_us("launch-batched") : 0);
}

void Explainer::hold_against_floors(Case& each) {
  const double time_us = each.row->median_us.value_or(0);
  const double imbalance = imbalance_of(each.job.plan, session_.device);
  each.launch_us = launch_floor_us(*each.row, each.job.plan);
  for (const Demand& demand : each.demands) {
    const Ceiling& ceiling = demand.ceiling;
    const auto figure = figure_of(ceilings_.rows(ceiling.study), ceiling.figure, ceiling.problem);
    if (!figure) continue;
    const double each_us = (ceiling.figure.ends_with("_ns") ? *figure : 1 / *figure) / 1000;
    const double floor_us = demand.amount * each_us;
    const auto phrase = [&](double busy_us) {
      return fmt::format(fmt::runtime(demand.phrase),
                         fmt::arg("share", format_percent(std::min(busy_us / time_us, 1.0))),
                         fmt::arg("each", format_time(each_us)));
    };
    each.floors.push_back({demand.name, floor_us, phrase(floor_us)});
    constexpr double notable_imbalance = 1.25;
    if (!demand.is_per_unit || imbalance < notable_imbalance) continue;
    const std::int64_t groups = each.job.plan.launches().front()->groups.total();
    // One group is a test of one unit, not a grid with a tail.
    const std::string spread =
        groups == 1 ? "runs on one unit"
                    : fmt::format("spreads {} unevenly over {} units", counted(groups, "group"), session_.device.units);
    each.floors.push_back({groups == 1 ? demand.name : "tail", floor_us * imbalance,
                           fmt::format("{}, and on the busiest it {}", spread, phrase(floor_us * imbalance))});
  }
}

bool Explainer::read_counters(Case& each, const std::vector<std::string>& names) {
  if (!counts_ || !each.job.program) return false;
  try {
    each.counters.add(names,
                      session_.bench.read_counters(each.job, parse_enum<Cache>("cache", each.row->cache), names));
  } catch (const std::runtime_error& failure) {
    progress_.warn(fmt::format("the sweep goes on without counters: {}", failure.what()));
    counts_ = false;
  }
  return counts_;
}

void Explainer::conclude(Case& each, double& experiments_left_s) {
  Row& row = *each.row;
  const bool has_counters = read_counters(each, traffic_counters());
  if (has_counters) std::ranges::copy(each.counters.metrics(), std::back_inserter(row.metrics));
  if (!session_.options.explains) return;

  hold_against_floors(each);
  const double time_us = row.median_us.value_or(0);
  Finding finding = find_bound(time_us, each.launch_us, each.floors);
  const auto consider = [&](const std::optional<Floor>& floor) {
    if (floor) each.floors.push_back(*floor);
    finding = find_bound(time_us, each.launch_us, each.floors);
  };
  const bool has_activity = !finding.is_explained() && read_counters(each, activity_counters());
  if (has_activity) std::ranges::for_each(each.counters.busy_parts(each.traffic, time_us), consider);
  if (!finding.is_explained() && experiments_left_s > 0) {
    const double start_s = monotonic_s();
    consider(Experiments(session_, row, each.job, each.launch_us).run());
    experiments_left_s -= monotonic_s() - start_s;
  }
  if (!finding.is_explained() && has_activity)
    consider(each.counters.longest_wait(each.traffic, time_us - each.launch_us));
  row.limits.clear();
  for (const Floor& limit : finding.limits) row.limits.push_back({limit.name, limit.floor_us});
  row.bound = finding.bound;
  row.explanation = finding.explanation + (has_counters ? each.counters.remark_on(row.bound) : "");
}

}  // namespace warpsweep
