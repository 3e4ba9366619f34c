#include "commands/tune/prospect.h"

#include <algorithm>

#include "analysis/race.h"
#include "analysis/ties.h"
#include "commands/tune/grid_keys.h"

namespace warpsweep {
namespace {

using capture::Geometry;
using capture::Proposal;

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
  const bool is_tied = today != nullptr && today->rank.fastest && today->samples_us().size() >= first_look;
  if (!today || is_tied) return 1;
  return today->time ? today->median_us() / row.median_us() : 0;  // As for a launch that was never tried.
}

Prospect candidate_for(const Row& row, const Proposal& proposal, const SweepEvidence& evidence, const Row* own) {
  Prospect candidate{proposal, &row};
  for (const LaunchClass& each : evidence.classes) {
    if (proposal.triton || proposal.change_for(each.geometry))
      candidate.gains.push_back({each, speedup_over(row_like(each.geometry, evidence, own), row)});
  }
  if (const auto& rest = evidence.kernel.rest) candidate.gains.push_back({*rest});  // Never tried.
  return candidate;
}

// The very same threads and code are the simpler edit and the safer, so other ones must gain a little more.
std::pair<bool, double> merit_of(const Prospect& candidate) {
  double saved_us = candidate.saved_us();
  for (const ClassGain& gain : candidate.gains) {
    const Geometry& own = gain.launches.geometry;
    if (candidate.proposal.changes_code() || candidate.proposal.geometry_for(own).value_or(own).threads != own.threads)
      saved_us -= 0.02 * gain.launches.total_us() / std::max(gain.speedup, 1.0);
  }
  return {candidate.is_confirmed(), saved_us};
}

}  // namespace

double Prospect::saved_us() const {
  double sum_us = 0;
  for (const ClassGain& gain : gains)
    sum_us += gain.launches.total_us() * (1 - 1 / std::max(gain.speedup, proposal.changes_every_launch() ? 1e-6 : 1.0));
  return sum_us;
}

std::uint64_t Prospect::checked_launches() const {
  std::uint64_t sum = 0;
  for (const ClassGain& gain : gains) sum += gain.checked_launches;
  return sum;
}

bool Prospect::is_confirmed() const { return std::ranges::all_of(gains, &ClassGain::is_confirmed); }

bool Prospect::regroups_threads() const {
  const auto keeps = [&](const ClassGain& gain) { return gain.launches.geometry.work_group == proposal.work_group; };
  return !proposal.triton && !(proposal.bounds && std::ranges::all_of(gains, keeps));
}

bool Prospect::holds_for_any_input(const Freedom& freedom) const {
  const bool keeps_threads = std::ranges::all_of(gains, [&](const ClassGain& gain) {
    const Geometry& own = gain.launches.geometry;
    return proposal.geometry_for(own).value_or(own).threads == own.threads;
  });
  return !proposal.triton && !proposal.rebuild && ((freedom.is_portable && keeps_threads) || !regroups_threads());
}

bool has_passed(const Row* row) { return row->is_timed() && row->check.verified != Verified::none; }

Proposal proposal_in(const Row& row, const capture::GridRule& rule, const Geometry& own) {
  Proposal proposal{row.work_group.sizes, rule};
  for (const auto& [name, value] : row.parameters) {
    if (name == grid_threads_parameter && value.integer() != own.threads[0]) proposal.grid_threads = value.integer();
  }
  return proposal;
}

bool is_worth_an_edit(const Prospect& candidate) {
  double before_us = 0;
  for (const ClassGain& gain : candidate.gains) before_us += gain.launches.total_us();
  return before_us > least_gain * (before_us - candidate.saved_us());
}

void add_prospect(std::vector<Prospect>& prospects, const Row& row, const Proposal& proposal,
                  const SweepEvidence& evidence, const Row* own) {
  Prospect candidate = candidate_for(row, proposal, evidence, own);
  if (is_worth_an_edit(candidate) && candidate.saved_us() >= evidence.least_saving_us)
    prospects.push_back(std::move(candidate));
}

void keep_the_fastest(std::vector<Prospect>& prospects, std::size_t most) {
  std::ranges::stable_sort(prospects, {}, [](const Prospect& each) { return each.row->cost(); });
  prospects.resize(std::min(prospects.size(), most));
}

void sort_by_merit(std::vector<Prospect>& prospects) { std::ranges::stable_sort(prospects, std::greater{}, merit_of); }

}  // namespace warpsweep
