#include "sweep/contest.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <thread>
#include <utility>

#include "analysis/statistics.h"
#include "backends/table.h"
#include "base/clock.h"
#include "base/interrupt.h"
#include "base/units.h"
#include "sweep/energy_final.h"
#include "sweep/final.h"
#include "sweep/guided_search.h"
#include "sweep/resumed_rows.h"
#include "sweep/row_facts.h"
#include "sweep/search.h"

namespace warpsweep {
namespace {

// How a variant's share of the progress bar divides.
constexpr double verifying_share = 0.3;
constexpr double cohort_share = 0.5;

}  // namespace

Contest::Contest(Session& session, const ProblemSpace& space, ContestHooks hooks, std::vector<Row> earlier)
    : session_(session),
      space_(space),
      hooks_(std::move(hooks)),
      checker_(session, space),
      rounds_(session, space.study->first().cache) {
  std::erase_if(earlier, [&](const Row& row) { return row.variant < 0 || row.variant >= std::ssize(space.variants); });
  to_remeasure_ = take_rows_to_remeasure(session, space, earlier);
  for (const Row& row : earlier) {
    rows_.emplace(row.variant, row);
    checker_.recall(row);
    start_s_ = std::min(start_s_, monotonic_s() - row.measured_at_s.value_or(0));
  }
}

std::vector<Row*> Contest::all_rows() {
  std::vector<Row*> rows;
  rows.reserve(rows_.size());
  for (auto& [variant, row] : rows_) rows.push_back(&row);
  return rows;
}

std::vector<Row> Contest::run() {
  const std::size_t earlier_rows = rows_.size() + to_remeasure_.size();
  hooks_.advance(static_cast<double>(rows_.size()) * (verifying_share + cohort_share));
  remeasure();
  session_.options.strategy == Strategy::guided ? follow_guide() : follow_plan();
  const bool is_one_cohort = cohorts_ == 1 && earlier_rows == 0;
  {
    const TimeSpent spent(session_.wall_s["verify"]);
    checker_.settle(all_rows());
  }
  if (!is_one_cohort) release_candidates();
  const std::vector<Row*> eligible = eligible_among(all_rows());
  hooks_.before_final(eligible);
  run_final(session_, space_, limits_, eligible, drift_, std::move(candidates_));
  if (session_.options.objective == Objective::energy) run_energy_final(session_, space_, eligible_among(all_rows()));

  std::vector<Row> rows;
  for (Row* row : all_rows()) {
    try {
      if (row->is_timed()) add_metrics(*row, space_, session_);
    } catch (const RowFailure& failure) {
      row->fail(failure);
    }
    rows.push_back(std::move(*row));
  }
  hooks_.advance(static_cast<double>(rows.size()) * (1 - verifying_share - cohort_share));
  return rows;
}

void Contest::follow_plan() {
  Search search(space_);
  for (auto cohort = search.next_cohort(rows_); !cohort.empty() && !is_out_of_time();
       cohort = search.next_cohort(rows_)) {
    if (search.is_refining()) {
      hooks_.expect(static_cast<double>(cohort.size()));
      for (const std::int64_t variant : cohort)
        prefetch_job(space_.resolve(variant, session_.device), session_.device, session_.compiler);
    }
    run_cohort(cohort);
  }
}

// A cohort is whatever has compiled, so a slow compile holds up nothing.
void Contest::follow_guide() {
  GuidedSearch search(space_, session_.options);
  std::vector<std::pair<std::int64_t, Program>> pending;
  const auto is_compiling = [&](const auto& entry) { return session_.compiler.is_busy_with(entry.second); };
  while (!is_out_of_time()) {
    for (const std::int64_t variant : search.propose(rows_, proposals_ahead(session_.compiler.jobs()))) {
      const ResolvedVariant resolved = space_.resolve(variant, session_.device);
      prefetch_job(resolved, session_.device, session_.compiler);
      pending.emplace_back(variant, resolved.program.value_or(Program{}));
    }
    if (pending.empty()) break;
    for (const TimeSpent waiting(session_.wall_s["compile"]); std::ranges::all_of(pending, is_compiling);
         throw_if_interrupted())
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    std::vector<std::int64_t> cohort;
    std::erase_if(pending, [&](const auto& entry) {
      const bool joins = cohort.size() < cohort_size && !is_compiling(entry);
      if (joins) cohort.push_back(entry.first);
      return joins;
    });
    run_cohort(cohort);
  }
  if (search.stop_note().empty()) return;
  hooks_.expect(static_cast<double>(rows_.size()) - static_cast<double>(space_.planned));
  for (Row* row : all_rows()) row->set_stop_note(search.stop_note());
}

// No budget or search applies: these variants have rows already, which must not be left as they are.
void Contest::remeasure() {
  for (auto first = to_remeasure_.begin(); first != to_remeasure_.end();) {
    const auto last = first + std::min<std::ptrdiff_t>(cohort_size, to_remeasure_.end() - first);
    run_cohort({std::exchange(first, last), last});
  }
  to_remeasure_.clear();
}

bool Contest::is_out_of_time() const { return to_remeasure_.empty() && !rows_.empty() && !hooks_.has_time(); }

void Contest::release_candidates() {
  candidates_.clear();
  if (session_.kernels)
    session_.kernels->forget_plans_except(control_ ? std::vector<const Job*>{&control_->job}
                                                   : std::vector<const Job*>{});
}

void Contest::run_cohort(const std::vector<std::int64_t>& variants) {
  release_candidates();
  ++cohorts_;
  for (const std::int64_t variant : variants) {
    if (!is_out_of_time()) verify_variant(variant);
  }
  hooks_.advance(static_cast<double>(variants.size() - candidates_.size()) * cohort_share);
  if (candidates_.empty()) return;
  try {
    sample_cohort();
  } catch (const Interrupted&) {
    record_candidates();
    throw;
  }
  if (control_) note_drift(*control_);
  rounds_.note_card_state(pointers_to(candidates_));
  if (session_.options.measures_energy) rounds_.measure_power(pointers_to(candidates_));
  record_candidates();
  const auto survivor =
      std::ranges::find_if(candidates_, [](const Candidate& candidate) { return candidate.row->is_timed(); });
  if (!control_ && survivor != candidates_.end()) control_ = *survivor;
}

void Contest::verify_variant(std::int64_t variant) {
  hooks_.before_variant();
  Row& row = rows_[variant] = blank_row(space_, variant, session_.device);
  try {
    const ResolvedVariant resolved = space_.resolve(variant, session_.device);
    row.objective = session_.options.objective;
    row.macros = resolved.macros;
    if (resolved.program) row.build.compile_key = resolved.program->key;
    row.bytes = resolved.bytes;
    row.flops = resolved.flops;
    if (resolved.warning) row.add_note(*resolved.warning);
    Job job = session_.job_for(resolved);
    add_compiler_facts(row, job, session_.device);
    const TimeSpent spent(session_.wall_s["verify"]);
    checker_.verify(job, row);
    if (const auto seen = session_.bench.observation()) add_observation(row, *seen);
    const auto memory_note = backend_of(session_.device).memory_note;
    if (const auto note = memory_note && job.program && session_.kernels
                              ? memory_note(job.plan, *job.program, session_.device)
                              : std::nullopt)
      row.add_note(*note);
    if (session_.device.is_slowed_by_cuda && backend_of(session_.device).language.is_for_shaders())
      row.add_note("a CUDA context keeps this GeForce awake, in state P2; your own program may get P0 and run faster");
    if (const Launch* launch = main_launch(job, session_)) {
      add_resources(row, job.program->kernel(launch->kernel, launch->work_group), *launch, session_.device);
      add_cluster_limit(row, job, *launch, session_);
    }
    candidates_.push_back({&row, std::move(job)});
  } catch (const RowFailure& failure) {
    row.fail(failure);
    row.measured_at_s = monotonic_s() - start_s_;
    hooks_.record({&row});
  }
  hooks_.advance(verifying_share);
}

void Contest::sample_cohort() {
  std::vector<Candidate*> cohort = pointers_to(candidates_);
  if (control_) {
    control_->samples_us.clear();
    cohort.push_back(&*control_);
  }
  rounds_.warm_up(cohort);
  const std::size_t round_count = session_.options.samples.least_samples;
  double recorded_at_s = monotonic_s();
  const double deadline_s = recorded_at_s + session_.options.cohort_s.value_or(INFINITY);
  for (std::size_t round = 0; round < round_count; ++round) {
    if (round > 0 && monotonic_s() > deadline_s) {
      limits_.least_samples = round;
      break;
    }
    rounds_.take(cohort);
    hooks_.advance(static_cast<double>(candidates_.size()) * cohort_share / static_cast<double>(round_count));
    if (monotonic_s() - recorded_at_s < 2) continue;
    record_candidates();
    recorded_at_s = monotonic_s();
  }
}

void Contest::record_candidates() {
  std::vector<const Row*> rows;
  for (const Candidate& candidate : candidates_) {
    candidate.commit();
    candidate.row->measured_at_s = monotonic_s() - start_s_;
    add_cache_notes(*candidate.row, candidate.job.plan, session_.device);
    if (candidate.row->status != Status::ok || candidate.row->is_timed()) rows.push_back(candidate.row);
  }
  hooks_.record(rows);
}

void Contest::note_drift(const Candidate& control) {
  if (control.samples_us.empty()) return control_.reset();
  const Estimate now = estimate(control.samples_us, 0.95);
  const Estimate first = estimate(control.row->samples_us(), 0.95);
  const auto ratio = ratio_interval(now, first);
  constexpr double notable_drift = 1.03;
  if (!ratio || (ratio->low < notable_drift && ratio->high > 1 / notable_drift)) return;
  for (const Candidate& candidate : candidates_) {
    drift_[candidate.row->variant] = now.median / first.median;
    candidate.row->add_note(fmt::format("the device's speed drifted by {} during the sweep",
                                        format_percent(std::abs(now.median / first.median - 1))));
  }
}

}  // namespace warpsweep
