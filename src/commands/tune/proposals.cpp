#include "commands/tune/proposals.h"

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/race.h"
#include "analysis/ties.h"
#include "capture/saving.h"
#include "commands/tune/grid_keys.h"

namespace warpsweep {
namespace {

using capture::Geometry;
using capture::Proposal;

bool has_passed(const Row* row) { return row->is_timed() && row->verified != Verified::none; }

Proposal proposal_in(const Row& row, const capture::GridRule& rule, const Geometry& own) {
  Proposal proposal{row.work_group.sizes, rule};
  for (const auto& [name, value] : row.parameters) {
    if (name == grid_threads_parameter && value.integer() != own.threads[0]) proposal.grid_threads = value.integer();
  }
  return proposal;
}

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

// The row that shows how fast a class is today, if any does.
const Row* row_like(const Geometry& launch, const SweepEvidence& evidence, const Row* own) {
  if (launch.work_group == evidence.launch.geometry.work_group) return own;
  const auto found = std::ranges::find_if(evidence.rows, [&](const Row* row) {
    return has_passed(row) && row->work_group.sizes == launch.work_group &&
           !proposal_in(*row, {}, evidence.launch.geometry).grid_threads;
  });
  return found == evidence.rows.end() ? nullptr : *found;
}

double speedup_over(const Row* today, const Row& row) {
  // A tie is no reason to change the program. Long launches have too few samples to tell one.
  const bool is_tied = today != nullptr && today->fastest && today->samples_us.size() >= first_look;
  return !today || is_tied ? 1 : today->median_us.value_or(0) / row.median_us.value_or(1);
}

Prospect candidate_for(const Row& row, const Proposal& proposal, const SweepEvidence& evidence, const Row* own) {
  Prospect candidate{proposal, &row};
  for (const LaunchClass& each : evidence.classes) {
    if (proposal.change_for(each.geometry))
      candidate.gains.push_back({each, speedup_over(row_like(each.geometry, evidence, own), row)});
  }
  if (const auto& rest = evidence.kernel.rest) candidate.gains.push_back({*rest});  // Never tried.
  return candidate;
}

bool is_worth_an_edit(const Prospect& candidate) {
  double before_us = 0;
  for (const ClassGain& gain : candidate.gains) before_us += gain.launches.total_us();
  return before_us > least_gain * (before_us - candidate.saved_us());
}

void add_if_worth_it(Proposals& proposals, Prospect candidate, const SweepEvidence& evidence) {
  if (is_worth_an_edit(candidate) && candidate.saved_us() >= evidence.least_saving_us)
    proposals.candidates.push_back(std::move(candidate));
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

// The very same threads are the simpler edit and the safer, so other ones must gain a little more.
std::pair<bool, double> merit_of(const Prospect& candidate) {
  double saved_us = candidate.saved_us();
  for (const ClassGain& gain : candidate.gains) {
    const Geometry& own = gain.launches.geometry;
    if (candidate.proposal.rebuild || candidate.proposal.geometry_for(own).value_or(own).threads != own.threads)
      saved_us -= 0.02 * gain.launches.total_us() / std::max(gain.speedup, 1.0);
  }
  return {candidate.is_confirmed(), saved_us};
}

}  // namespace

double Prospect::saved_us() const {
  double sum_us = 0;
  for (const ClassGain& gain : gains)
    sum_us += gain.launches.total_us() * (1 - 1 / std::max(gain.speedup, proposal.rebuild ? 1e-6 : 1.0));
  return sum_us;
}

std::uint64_t Prospect::checked_launches() const {
  std::uint64_t sum = 0;
  for (const ClassGain& gain : gains) sum += gain.checked_launches;
  return sum;
}

bool Prospect::is_confirmed() const { return std::ranges::all_of(gains, &ClassGain::is_confirmed); }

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
      programs_us && (*own)->median_us > unlike_ratio * *programs_us + capture::timing_noise_us)
    return {Replay::proves_nothing, *own};
  // A weak check does no harm where no other shape is tried.
  if ((*own)->is_timed() && evidence.freedom.tie) return {Replay::holds, *own, evidence.freedom.tie};
  if (!has_passed(*own)) return {(*own)->is_timed() ? Replay::proves_nothing : Replay::fails, *own};
  Proposals proposals{Replay::holds, *own, tie_in_sweep(evidence)};
  if (proposals.tie) return proposals;
  const capture::GridRule rule = rule_borne_out(evidence);
  for (const Row* row : evidence.rows) {
    const Proposal proposal = proposal_in(*row, rule, evidence.launch.geometry);
    if (!has_passed(row) || !fits_every_launch(proposal, evidence.launch.geometry.work_group, evidence.kernel))
      continue;
    add_if_worth_it(proposals, candidate_for(*row, proposal, evidence, *own), evidence);
  }
  std::ranges::stable_sort(proposals.candidates, {}, [](const Prospect& each) { return each.row->cost(); });
  proposals.candidates.resize(std::min(proposals.candidates.size(), capture::most_candidates));
  return proposals;
}

void propose_rebuilds(Proposals& proposals, const SweepEvidence& evidence,
                      const std::map<std::string, Proposal>& variants) {
  const auto own = std::ranges::find_if(evidence.rows, &Row::is_baseline);
  if (proposals.replay != Replay::holds || proposals.tie == Tie::depends_on_timing || own == evidence.rows.end() ||
      !has_passed(*own))
    return;
  const std::vector<Prospect> shapes = std::exchange(proposals.candidates, {});
  const auto row_of = [&](const std::string& rival) {
    const auto is_its = [&](const Row* row) {
      return std::ranges::any_of(row->parameters, [&](const auto& each) { return each.second.text() == rival; });
    };
    const auto found = std::ranges::find_if(evidence.rows, is_its);
    return found == evidence.rows.end() ? nullptr : *found;
  };
  std::set<std::pair<std::string, std::int64_t>> needing_another_launch;
  for (const auto& [rival, variant] : variants) {
    const Row* row = row_of(rival);
    const bool has_failed = row != nullptr && (row->status == Status::wrong_result || row->status == Status::fault);
    if (variant.rebuild && has_failed && variant.geometry_for(evidence.launch.geometry) == evidence.launch.geometry)
      needing_another_launch.emplace(variant.rebuild->macro, variant.rebuild->value);
  }
  for (const auto& [rival, variant] : variants) {
    const Row* row = row_of(rival);
    const auto& rebuild = variant.rebuild;
    if (!row || !has_passed(row) || !rebuild) continue;
    if (rebuild->value > rebuild->own_value || needing_another_launch.contains({rebuild->macro, rebuild->value}))
      add_if_worth_it(proposals, candidate_for(*row, variant, evidence, *own), evidence);
  }
  std::ranges::stable_sort(proposals.candidates, {}, [](const Prospect& each) { return each.row->cost(); });
  // The best shape keeps a place, since a macro is likelier to fail in the program.
  proposals.candidates.resize(
      std::min(proposals.candidates.size(), capture::most_candidates - std::size_t{!shapes.empty()}));
  proposals.candidates.insert(proposals.candidates.end(), shapes.begin(), shapes.end());
  proposals.candidates.resize(std::min(proposals.candidates.size(), capture::most_candidates));
  std::ranges::stable_sort(proposals.candidates, std::greater{}, merit_of);
}

void take_trials(Proposals& proposals, const KernelProfile& tried, RunEnd end) {
  for (std::size_t i = proposals.candidates.size(); i-- > 0;) {
    if (const auto cause = take_trials_of(proposals.candidates[i], i, tried, end)) proposals.withdraw(i, *cause);
  }
  std::ranges::stable_sort(proposals.candidates, std::greater{}, merit_of);
}

bool shows_a_race(const Proposals& proposals, const Freedom& freedom) {
  const auto has = [&](Withdrawal::Cause cause) {
    return std::ranges::any_of(proposals.withdrawn,
                               [&](const Withdrawal& each) { return each.cause == cause && !each.proposal.rebuild; });
  };
  return proposals.tie == Tie::depends_on_timing ||
         (has(Withdrawal::Cause::checker_finding) && !freedom.rule.keeps_groups_whole) ||
         (has(Withdrawal::Cause::differs) && freedom.is_portable && proposals.candidates.empty());
}

}  // namespace warpsweep
