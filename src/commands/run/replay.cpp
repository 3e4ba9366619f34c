#include "commands/run/replay.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <span>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/version.h"
#include "commands/run/schedule.h"
#include "results/result_folder.h"
#include "results/verdicts.h"
#include "study/model/memory_names.h"
#include "sweep/guided_search.h"

namespace warpsweep {
namespace {

// Only what a search asks of a study: its name, and those of its axes.
Study outline_of(const Row& row) {
  Recipe recipe;
  for (const auto& [name, value] : row.problem) recipe.problem.push_back({name});
  for (const auto& [name, value] : row.parameters) recipe.parameters.push_back({name});
  return {.name = row.study, .recipes = {recipe}};
}

Variant variant_of(const Row& row) {
  Variant variant{.memory = parse_space(row.memory.empty() ? "global" : row.memory), .work_group = row.work_group};
  for (const auto& [name, value] : row.problem) variant.problem.push_back(value);
  for (const auto& [name, value] : row.parameters) variant.parameters.push_back(value);
  return variant;
}

// Keeps the time that a live run would take: the recorded compiles on some cores, and the samples on one card.
class Playback {
 public:
  Playback(std::vector<const Row*> recorded, const RunRequest& request)
      : recorded_(std::move(recorded)),
        options_(request.options),
        cores_free_at_s_(std::max<std::size_t>(request.compile.jobs, 1)) {}

  GuidedSearch::Rows search(const ProblemSpace& space, double time_budget_s) {
    std::optional<GuidedSearch> guided;
    if (options_.strategy == Strategy::guided) guided.emplace(space, options_);
    if (!guided)
      std::ranges::for_each(std::span(space.chosen).first(space.planned),
                            [&](std::int64_t variant) { compile(variant); });
    while (rows_.empty() || now_s_ < time_budget_s) {
      throw_if_interrupted();
      if (guided)
        std::ranges::for_each(guided->propose(rows_, proposals_ahead(cores_free_at_s_.size())),
                              [&](std::int64_t variant) { compile(variant); });
      if (compiled_at_s_.empty()) break;
      // In pairs at least, since the model takes longer than a row does here.
      for (int taken = 0; !compiled_at_s_.empty() && (taken < 2 || (guided && compiled_at_s_.begin()->first <= now_s_));
           ++taken)
        measure_next();
    }
    for (auto& [variant, row] : rows_) row.set_stop_note(guided ? guided->stop_note() : "");
    return std::move(rows_);
  }

 private:
  void compile(std::int64_t variant) {
    const Row& row = *recorded_[variant];
    const auto [code, is_new] = ready_at_s_.try_emplace(row.build.compile_key);
    if (is_new || row.build.compile_key.empty()) {
      double& free_at_s = *std::ranges::min_element(cores_free_at_s_);
      code->second = free_at_s = std::max(free_at_s, now_s_) + row.build.compile_s.value_or(0);
    }
    compiled_at_s_.emplace(code->second, variant);
  }

  void measure_next() {
    constexpr double untimed_runs = 3;  // Two to check it, and one to warm it up.
    const auto next = compiled_at_s_.extract(compiled_at_s_.begin());
    Row& row = rows_[next.mapped()] = *recorded_[next.mapped()];
    now_s_ = std::max(now_s_, next.key());
    if (row.time)
      now_s_ += (untimed_runs + static_cast<double>(options_.samples.least_samples)) * row.median_us() / 1e6;
    row.measured_at_s = now_s_;
    row.objective = options_.objective;
    row.outputs.clear();
  }

  std::vector<const Row*> recorded_;
  const SweepOptions& options_;
  std::vector<double> cores_free_at_s_;
  std::map<std::string, double> ready_at_s_;  // By the compile's key.
  std::multimap<double, std::int64_t> compiled_at_s_;
  double now_s_ = 0;
  GuidedSearch::Rows rows_;
};

}  // namespace

RunOutcome replay(const std::filesystem::path& recording, const RunRequest& request) {
  const double start_s = monotonic_s();
  const Results recorded = load_results(recording);
  if (recorded.rows.empty()) throw LocatedError(recording, "it has no rows to replay");
  if (request.options.measures_energy &&
      std::ranges::none_of(recorded.rows, [](const Row& row) { return row.energy.has_value(); }))
    throw LocatedError(recording, "it has no energies to replay");
  Results results{.tool_version = version,
                  .command = request.command,
                  .options = measurement_options(request),
                  .started_at = utc_timestamp(),
                  .complete = true,
                  .replayed = recording,
                  .devices = recorded.devices,
                  .studies = recorded.studies};
  const auto contests = recorded.contests();
  std::deque<Study> studies;
  std::vector<ProblemSpace> spaces;
  std::vector<std::vector<const Row*>> rows;
  std::size_t dealt = 0;
  for (const auto& contest : contests) {
    ProblemSpace& space =
        spaces.emplace_back(ProblemSpace{&studies.emplace_back(outline_of(recorded.rows[contest.front()]))});
    rows.emplace_back();
    for (const std::size_t i : contest) {
      if (recorded.rows[i].is_baseline) space.baseline = std::ssize(space.variants);
      space.variants.push_back(variant_of(*rows.back().emplace_back(&recorded.rows[i])));
    }
    choose_variants(space, request.options, dealt);
  }
  require_common_variants(spaces, request.options);
  ResultFolder folder(request.out, results, false);
  std::set<std::string> finished;
  for (std::size_t i = 0; i < spaces.size(); ++i) {
    const double time_budget_s = request.options.time_budget_s.value_or(INFINITY) / static_cast<double>(spaces.size());
    for (auto& [variant, row] : Playback(rows[i], request).search(spaces[i], time_budget_s)) {
      finished.insert(contest_key(row.device, row.study, row.problem));
      results.rows.push_back(std::move(row));
    }
  }
  decide_verdicts(results, finished);
  results.wall_s["total"] = monotonic_s() - start_s;
  folder.close(results);
  return {std::move(results), folder.path()};
}

}  // namespace warpsweep
