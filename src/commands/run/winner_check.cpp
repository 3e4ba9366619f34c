#include "commands/run/winner_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <set>
#include <stdexcept>
#include <variant>

#include "backends/table.h"
#include "base/clock.h"
#include "base/text.h"
#include "commands/run/sanitizer_run.h"
#include "commands/run/shrink.h"
#include "sweep/row_facts.h"

namespace warpsweep {
namespace {

constexpr int most_winners_checked = 4;                // Of one problem.
constexpr double checking_allowance_s = 4;             // Of one sweep. No check starts after it.
constexpr double checker_timeout_s = 3;                // Of each step of a check.
constexpr std::int64_t most_checked_bytes = 32 << 20;  // A simulator keeps some fifty bytes for each.
constexpr std::int64_t most_threads_in_full = 16'384;  // A simulator runs about so many in a second.

std::vector<Row*> best_first(std::vector<Row>& rows) {
  std::vector<Row*> all;
  all.reserve(rows.size());
  for (Row& row : rows) all.push_back(&row);
  std::vector<Row*> eligible = eligible_among(all);
  std::ranges::stable_sort(eligible, {}, &Row::cost);
  return eligible;
}

// Not where there are several launches: the later ones would miss their input, and could race on what they find.
void keep_few_groups(Plan& plan) {
  if (plan.launches().size() != 1) return;
  for (Step& step : plan.steps) {
    auto* const launch = std::get_if<Launch>(&step);
    if (!launch || launch->groups.total() * launch->work_group.total() <= most_threads_in_full) continue;
    for (std::int64_t& count : launch->groups.sizes) count = std::min<std::int64_t>(count, 2);
  }
}

}  // namespace

void WinnerCheck::vet(const ProblemSpace& space, std::vector<Row>& rows) {
  if (!request_.checks_winners || space.study->runs_a_program()) return;
  const TimeSpent spent(session_.wall_s["verify"]);
  const int failed = vet_winner(space, rows);
  vet_runners_up(space, rows, most_winners_checked - failed);
}

// Noise often decides between them, so one with a race must not pass for lack of luck.
void WinnerCheck::vet_runners_up(const ProblemSpace& space, std::vector<Row>& rows, int places) {
  std::set<std::string> seen;
  for (Row* row : best_first(rows)) {
    const bool is_new = seen.insert(describe(row->parameters)).second;
    if (std::ssize(seen) > places) return;
    if (!is_new || seen.size() == 1 || !uses_local_memory(space, *row)) continue;
    if (const Answer answer = check(space, *row); answer.kind == Answer::Kind::race)
      row->fail(Status::wrong_result, answer.text);
  }
}

int WinnerCheck::vet_winner(const ProblemSpace& space, std::vector<Row>& rows) {
  for (int failed = 0;; ++failed) {
    const std::vector<Row*> ranked = best_first(rows);
    if (ranked.empty() || !uses_local_memory(space, *ranked.front())) return failed;
    Row* const winner = ranked.front();
    const Answer answer = failed < most_winners_checked
                              ? check(space, *winner)
                              : Answer{Answer::Kind::unchecked, fmt::format("{} had one; 'run --check' checks them all",
                                                                            counted(failed, "faster variant"))};
    if (answer.kind == Answer::Kind::unchecked) winner->add_note("races were not looked for: " + answer.text);
    if (answer.kind != Answer::Kind::race) return failed;
    winner->fail(Status::wrong_result, answer.text);
  }
}

bool WinnerCheck::uses_local_memory(const ProblemSpace& space, const Row& row) {
  if (row.resources.shared_bytes > 0) return true;
  const ResolvedVariant resolved = space.resolve(row.variant, session_.device);
  if (row.resources.shared_bytes && resolved.plan.launches().size() == 1) return false;
  try {
    const Job job = session_.job_for(resolved);  // The row tells only of its costliest kernel.
    return std::ranges::any_of(job.plan.launches(), [&](const Launch* launch) {
      return usage_of(job.program->kernel(launch->kernel, launch->work_group), *launch).shared_bytes > 0;
    });
  } catch (const RowFailure&) {
    return true;
  }
}

WinnerCheck::Answer WinnerCheck::check(const ProblemSpace& space, const Row& row) {
  const DeviceInfo& device = session_.device;
  const Backend& backend = backend_of(device);
  if (backend.sanitizer.tool.empty()) return {Answer::Kind::unchecked, "there is no checker for " + backend.title};
  if (device.is_gpu || !backend.sanitizer.is_simulator) return {Answer::Kind::unchecked, "'run --check' does that"};
  try {
    Study study = *space.study;
    add_sanitizer_options(study);
    const ProblemSpace small = shrunk({{&study, {space.variants.at(row.variant)}, {0}, 1}}, {}, device).front();
    const std::string key =
        contest_key(variant_key(row.parameters, row.memory, row.work_group), study.name, small.problem());
    if (const auto known = answers_.find(key); known != answers_.end()) return known->second;
    if (spent_s_ > checking_allowance_s)
      return {Answer::Kind::unchecked, "the sweep's time for that was used up; 'run --check' has no limit"};
    // With the real device's facts, so that the code is that which won.
    ResolvedVariant resolved = small.resolve(0, device);
    if (resolved.plan.footprint_bytes() > most_checked_bytes)
      return {Answer::Kind::unchecked, "its data is too large for the checker, and does not shrink with the problem"};
    keep_few_groups(resolved.plan);
    const TimeSpent spent(spent_s_);
    return answers_[key] = simulate(resolved);
  } catch (const std::runtime_error& error) {
    return {Answer::Kind::unchecked, "the checker cannot be used: " + first_line(error.what())};
  }
}

WinnerCheck::Answer WinnerCheck::simulate(const ResolvedVariant& small) {
  RunRequest request = request_;
  request.compile.deadlines = {.run_s = checker_timeout_s, .compile_s = checker_timeout_s};
  if (!simulator_) simulator_ = simulated_device(backend_of(session_.device), request.compile.deadlines);
  const auto [finding, failure] = run_in_simulator(small, *simulator_, request);
  if (finding && finding->is_local_race) return {Answer::Kind::race, finding->text};
  // Any other finding may come from the smaller size or from the simulator, and it hides those after it.
  if (finding) return {Answer::Kind::unchecked, "the checker stopped at: " + first_line(finding->text)};
  if (!failure) return {};
  if (failure->status == Status::timeout)
    return {Answer::Kind::unchecked, fmt::format("the checker did not end within {} s", checker_timeout_s)};
  return {Answer::Kind::unchecked, "the checker could not run it: " + first_line(failure->what())};
}

}  // namespace warpsweep
