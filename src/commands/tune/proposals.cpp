#include "commands/tune/proposals.h"

#include <algorithm>
#include <utility>

#include "capture/saving.h"

namespace warpsweep {
namespace {

using capture::Geometry;
using capture::Proposal;

// The code's test of its index may be for something else, so surplus threads must also have run, and done no harm.
capture::GridRule rule_borne_out(const SweepEvidence& evidence) {
  capture::GridRule rule = evidence.freedom.rule;
  const Geometry own = evidence.launch.as_run();
  for (std::size_t axis = 0; axis < own.threads.size(); ++axis) {
    bool has_passed_once = false;
    for (const Row* row : evidence.rows) {
      if (proposal_in(*row, rule, own).grid_threads || own.threads.at(axis) % row->work_group[axis] == 0) continue;
      has_passed_once |= has_passed(row);
      if (row->status == Status::wrong_result || row->status == Status::fault) rule.may_round_up.at(axis) = false;
    }
    rule.may_round_up.at(axis) &= has_passed_once;
  }
  return rule;
}

// Threads that cannot tell their groups apart give another output only if they race.
bool depends_on_timing(const SweepEvidence& evidence) {
  const Geometry own = evidence.launch.as_run();
  return evidence.freedom.is_portable && std::ranges::any_of(evidence.rows, [&](const Row* row) {
           const auto other = proposal_in(*row, evidence.freedom.rule, own).geometry_for(own);
           return row->status == Status::wrong_result && other && other->threads == own.threads;
         });
}

std::optional<Tie> tie_in_sweep(const SweepEvidence& evidence) {
  if (evidence.freedom.tie) return evidence.freedom.tie;
  if (depends_on_timing(evidence)) return Tie::depends_on_timing;
  const bool has_others = std::ranges::count(evidence.rows, false, &Row::is_baseline) > 0;
  const bool has_right_others =
      std::ranges::any_of(evidence.rows, [](const Row* row) { return !row->is_baseline && has_passed(row); });
  return has_others && !has_right_others ? std::optional(Tie::others_fail) : std::nullopt;
}

std::optional<Withdrawal::Cause> take_trials_of(Prospect& candidate, std::size_t index, const KernelProfile& tried,
                                                RunEnd end) {
  using Cause = Withdrawal::Cause;
  // A stray write may end the program long after its trial, or in another's.
  if (end == RunEnd::by_fault) return Cause::faults;
  for (ClassGain& gain : candidate.gains) {
    const LaunchClass* seen = tried.find(gain.launches.geometry);
    if (!seen) continue;
    const capture::TrialTally& trials = seen->trials.at(index);
    if (trials.differed + trials.refused > 0) return trials.differed > 0 ? Cause::differs : Cause::refused;
    if (end != RunEnd::well) continue;
    gain.checked_launches = trials.agreed;
    gain.is_confirmed = trials.agreed > 0 && 2 * seen->last_tried > gain.launches.launches;
    if (trials.own_ns > 0 && trials.time_ns > 0)
      gain.speedup = static_cast<double>(trials.own_ns) / static_cast<double>(trials.time_ns);
  }
  return is_worth_an_edit(candidate) ? std::nullopt : std::optional(Cause::no_faster);
}

}  // namespace

void Proposals::withdraw(std::size_t candidate, Withdrawal::Cause cause, std::string finding) {
  withdrawn.insert(withdrawn.begin(), {cause, candidates.at(candidate).proposal, std::move(finding)});
  candidates.erase(candidates.begin() + static_cast<std::ptrdiff_t>(candidate));
}

Proposals propose(const SweepEvidence& evidence) {
  const auto own = std::ranges::find_if(evidence.rows, &Row::is_baseline);
  if (own == evidence.rows.end() || ((*own)->status == Status::ok && !(*own)->is_timed())) return {};
  // Other data may make it another task altogether.
  constexpr double unlike_ratio = 4;
  if (const auto programs_us = evidence.restarted_from_us;
      programs_us && (*own)->time && (*own)->median_us() > unlike_ratio * *programs_us + capture::timing_noise_us)
    return {Replay::proves_nothing, *own};
  // A weak check does no harm where no other shape is tried.
  if ((*own)->is_timed() && evidence.freedom.tie) return {Replay::holds, *own, evidence.freedom.tie};
  if (!has_passed(*own)) return {(*own)->is_timed() ? Replay::proves_nothing : Replay::fails, *own};
  Proposals proposals{Replay::holds, *own, tie_in_sweep(evidence)};
  const auto failed = std::ranges::find_if(evidence.rows, [](const Row* row) { return row->status != Status::ok; });
  if (failed != evidence.rows.end()) proposals.failed = *failed;
  if (proposals.tie) return proposals;
  const capture::GridRule rule = rule_borne_out(evidence);
  for (const Row* row : evidence.rows) {
    const Proposal proposal = proposal_in(*row, rule, evidence.launch.geometry);
    if (!has_passed(row) || !fits_every_launch(proposal, evidence.launch.geometry.work_group, evidence.kernel))
      continue;
    add_prospect(proposals.candidates, *row, proposal, evidence, *own);
  }
  keep_the_fastest(proposals.candidates, capture::most_candidates);
  return proposals;
}

void take_trials(Proposals& proposals, const KernelProfile& tried, RunEnd end) {
  for (std::size_t i = proposals.candidates.size(); i-- > 0;) {
    if (const auto cause = take_trials_of(proposals.candidates[i], i, tried, end)) proposals.withdraw(i, *cause);
  }
  sort_by_merit(proposals.candidates);
}

bool shows_a_race(const Proposals& proposals, const Freedom& freedom) {
  const auto has = [&](Withdrawal::Cause cause) {
    return std::ranges::any_of(proposals.withdrawn, [&](const Withdrawal& each) {
      return each.cause == cause && !each.proposal.rebuild && !each.proposal.triton;
    });
  };
  return proposals.tie == Tie::depends_on_timing ||
         (has(Withdrawal::Cause::checker_finding) && !freedom.rule.keeps_groups_whole) ||
         (has(Withdrawal::Cause::differs) && freedom.is_portable && proposals.candidates.empty());
}

}  // namespace warpsweep
