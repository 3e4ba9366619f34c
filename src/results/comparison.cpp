#include "results/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "analysis/ties.h"
#include "base/enum_names.h"
#include "base/error.h"
#include "results/recorded_format.h"

namespace warpsweep {
namespace {

// What two runs of the same thing may differ by.
struct Noise {
  double threshold;
  double launch_jitter_us;
};
constexpr Noise gpu_noise{0.05, 0.5};
// Cores that other programs share move far more between runs than within one, and a launch must wake them first.
constexpr Noise cpu_noise{0.5, 50};

bool is_on_a_gpu(const Row& row, const Results& results) {
  const auto device = std::ranges::find(results.devices, row.device, &DeviceInfo::id);
  return device != results.devices.end() && device->is_gpu;
}

// Another tuner's file has one problem, and tells neither our names for it and its sizes, nor the cache's state.
bool is_from_another_tuner(const Results& results) {
  return results.devices.size() == 1 && results.devices.front().backend == recorded_backend;
}

// For two such files, as far as both say.
void require_same_work(const Row& a, const Row& b) {
  if (a.study != unnamed_recording && b.study != unnamed_recording && a.study != b.study)
    throw InputError(fmt::format("the files are of different kernels, '{}' and '{}'", a.study, b.study));
  if (!a.problem.empty() && !b.problem.empty() && a.problem != b.problem)
    throw InputError(
        fmt::format("the files are of different sizes, {} and {}", describe(a.problem), describe(b.problem)));
}

std::string row_key(const Row& row, bool by_device, bool by_problem) {
  std::string key = variant_key(row.parameters, row.memory, row.work_group);
  NamedValues problem = row.problem;
  std::ranges::sort(problem, {}, &NamedValues::value_type::first);
  return by_problem ? fmt::format("{}\n{}\n{}", contest_key(by_device ? row.device : "", row.study, problem),
                                  row.cache ? name_of(*row.cache) : "", key)
                    : key;
}

bool has_several_devices(const Results& results) {
  return std::ranges::any_of(results.rows, [&](const Row& row) { return row.device != results.rows.front().device; });
}

Change change_of_status(const Row& a, const Row& b) {
  // Another card may lack what a row needs. On the same one, a row that no longer fits has broken.
  const bool is_same_card = a.device == b.device && a.device_name == b.device_name;
  if (a.is_timed() && (b.status > Status::skipped || (b.status == Status::skipped && is_same_card)))
    return Change::broken;
  return b.is_timed() && a.status > Status::skipped ? Change::mended : Change::untimed;
}

bool differ_in_timing(const Row& a, const Row& b) {
  const auto way_of = [](const Row& row) {
    return row.timed().timing == Timing::ungated ? Timing::gated : row.timed().timing;
  };
  return a.is_timed() && b.is_timed() && way_of(a) != way_of(b);
}

RowChange change_of(const Row& a, const Row& b, const Noise& noise) {
  RowChange change{&a, &b};
  if (!a.is_timed() || !b.is_timed()) {
    change.change = change_of_status(a, b);
    change.is_regression = change.change == Change::broken;
    return change;
  }
  const Estimate before = estimate(a.samples_us(), verdict_confidence);
  const Estimate after = estimate(b.samples_us(), verdict_confidence);
  change.ratio = after.median / before.median;
  // Another tuner's file may hold one time for a row. The threshold alone must then stand for the noise.
  const bool is_bare = !before.interval || !after.interval;
  if (is_bare && a.timed().timing && b.timed().timing) return change;
  Interval interval{after.median / before.median, after.median / before.median};
  // The two intervals' far ends: wider than one row needs, since a comparison makes many tests at once.
  if (before.interval && after.interval)
    change.interval =
        interval = {after.interval->low / before.interval->high, after.interval->high / before.interval->low};
  if (std::abs(after.median - before.median) < noise.launch_jitter_us) return change;
  const double margin = is_bare ? 1 + noise.threshold : std::min(tie_ratio, 1 + noise.threshold);
  if (interval.low > margin) change.change = Change::slower;
  if (interval.high < 1 / margin) change.change = Change::faster;
  change.is_regression = interval.low > 1 + noise.threshold;
  return change;
}

// One run's winner and then its ties, as pairs of rows. Empty where it timed none of them.
std::vector<const RowChange*> leaders_of(const ProblemChange& problem, const Row* RowChange::* side) {
  std::vector<const RowChange*> timed;
  std::vector<const std::vector<double>*> samples;
  std::deque<std::vector<double>> costs;
  for (const RowChange& row : problem.rows) {
    if (!(row.*side)->is_timed() || !(row.*side)->cost()) continue;
    timed.push_back(&row);
    samples.push_back(&costs.emplace_back((row.*side)->cost_samples()));
  }
  if (timed.empty()) return {};
  const Standing standing = rank(samples);
  std::vector<const RowChange*> leaders{timed[standing.best]};
  for (const std::size_t i : standing.tied) leaders.push_back(timed[i]);
  return leaders;
}

void compare_winners(ProblemChange& problem) {
  const std::vector<const RowChange*> a = leaders_of(problem, &RowChange::a);
  const std::vector<const RowChange*> b = leaders_of(problem, &RowChange::b);
  if (a.empty() || b.empty()) return;
  problem.winner_a = a.front()->a;
  problem.winner_b = b.front()->b;
  problem.winner_changed = std::ranges::count(a, b.front()) == 0 && std::ranges::count(b, a.front()) == 0;
}

}  // namespace

Comparison compare(const Results& a, const Results& b, std::optional<double> threshold) {
  const bool by_device = has_several_devices(a) || has_several_devices(b);
  const bool by_problem =
      (!is_from_another_tuner(a) && !is_from_another_tuner(b)) || a.contests().size() + b.contests().size() > 2;
  if (is_from_another_tuner(a) && is_from_another_tuner(b) && !a.rows.empty() && !b.rows.empty())
    require_same_work(a.rows.front(), b.rows.front());
  Comparison comparison{.is_complete = a.complete && b.complete};
  bool has_times = false;
  std::map<std::string, const Row*> unmatched;
  for (const Row& row : b.rows) unmatched[row_key(row, by_device, by_problem)] = &row;
  for (const auto& contest : a.contests()) {
    ProblemChange problem;
    for (const std::size_t i : contest) {
      const auto twin = unmatched.extract(row_key(a.rows[i], by_device, by_problem));
      if (!twin) continue;
      comparison.differs_in_timing |= differ_in_timing(a.rows[i], *twin.mapped());
      Noise noise = is_on_a_gpu(a.rows[i], a) && is_on_a_gpu(*twin.mapped(), b) ? gpu_noise : cpu_noise;
      problem.threshold = noise.threshold = threshold.value_or(noise.threshold);
      has_times |= problem.rows.emplace_back(change_of(a.rows[i], *twin.mapped(), noise)).change != Change::untimed;
    }
    comparison.only_in_a += contest.size() - problem.rows.size();
    comparison.regressions += std::ranges::count_if(problem.rows, &RowChange::is_regression);
    compare_winners(problem);
    if (!problem.rows.empty()) comparison.problems.push_back(std::move(problem));
  }
  comparison.only_in_b = unmatched.size();
  if (comparison.problems.empty()) {
    throw InputError(fmt::format(
        "no row is in both results: the study, the problem's sizes, the variant and the cache state must all match{}",
        by_device ? ", and so must the device unless --devices names one of each" : ""));
  }
  if (!has_times) throw InputError("no row was timed in both results, so there is nothing to compare");
  return comparison;
}

}  // namespace warpsweep
