#include "results/majority.h"

#include <fmt/format.h>

#include <algorithm>

#include <cmath>
#include "plan/measurement.h"

namespace warpsweep {
namespace {

// Variants that do nothing, or give only zeros, agree without being right.
int weight_of(const Row& row) {
  if (!row.check.doubt || row.check.doubt.cause == DoubtCause::one_weak_output || row.check.doubt.is_of_a_difference())
    return 2;
  return row.check.doubt.cause == DoubtCause::wrote_nothing ? 0 : 1;
}

std::string split_vote_message(const Row& row, std::size_t voters, std::size_t outputs) {
  return fmt::format("the {} variants give {} different outputs and none has a majority{}", voters, outputs,
                     row.timed_a_program() ? "" : "; a reference under 'verify' would settle it");
}

// Small numbers mostly turn an optimisation off, as an unroll factor of 1 does. Words keep the config's order.
std::vector<const Row*> plainest_among(const std::vector<const Row*>& rows) {
  std::vector<std::size_t> ranks(rows.size());
  for (std::size_t axis = 0; axis < rows.front()->parameters.size(); ++axis) {
    std::map<std::string, double> sizes;
    const auto size_of = [&](const Row* row) {
      const Value& value = row->parameters.at(axis).second;
      return value.is_number() ? std::abs(value.real())
                               : sizes.try_emplace(value.display(), static_cast<double>(row->variant)).first->second;
    };
    std::vector<double> all(rows.size());
    std::ranges::transform(rows, all.begin(), size_of);
    std::ranges::sort(all);
    all.erase(std::ranges::unique(all).begin(), all.end());
    for (std::size_t i = 0; i < rows.size(); ++i)
      ranks[i] += std::ranges::lower_bound(all, size_of(rows[i])) - all.begin();
  }
  std::vector<const Row*> plainest;
  for (std::size_t i = 0, least = std::ranges::min(ranks); i < rows.size(); ++i) {
    if (ranks[i] == least) plainest.push_back(rows[i]);
  }
  return plainest;
}

// The baseline or the plainest variant, where the majority is against it. Optimised variants often share a bug.
const Row* dissenter_among(const std::vector<Row*>& rows, const Vote& vote) {
  std::vector<const Row*> voters;
  std::ranges::copy_if(rows, std::back_inserter(voters), [&](const Row* row) {
    return row->check.agrees_with && vote.by_output.contains(*row->check.agrees_with) &&
           row->parameters.size() == rows.front()->parameters.size();
  });
  if (voters.empty() || vote.against_leader() == 0) return nullptr;
  const auto is_against = [&](const Row* row) { return vote.is_against(*row); };
  const auto baseline = std::ranges::find_if(voters, &Row::is_baseline);
  if (baseline != voters.end() && is_against(*baseline)) return *baseline;
  const std::vector<const Row*> plainest = plainest_among(voters);
  return std::ranges::all_of(plainest, is_against) ? plainest.front() : nullptr;
}

}  // namespace

Vote count_votes(const std::vector<const Row*>& rows) {
  std::map<std::int64_t, int> weights;
  int heaviest = 0;
  for (const Row* row : rows) {
    if (!row->check.agrees_with) continue;
    int& weight = weights[*row->check.agrees_with];
    heaviest = std::max(heaviest, weight = std::max(weight, weight_of(*row)));
  }
  Vote vote;
  for (const Row* row : rows) {
    if (!row->check.agrees_with || weights[*row->check.agrees_with] < heaviest) continue;
    ++vote.by_output[*row->check.agrees_with];
    ++vote.voters;
  }
  for (const auto& [output, votes] : vote.by_output) {
    if (votes <= vote.for_leader) continue;
    vote.leader = output;
    vote.for_leader = votes;
  }
  return vote;
}

std::optional<std::int64_t> settle_by_majority(const std::vector<Row*>& rows) {
  const Vote vote = count_votes({rows.begin(), rows.end()});
  const auto& [votes, voters, leader, leader_votes] = vote;
  if (voters == 0) return std::nullopt;
  const bool has_majority = 2 * leader_votes > voters;
  // A doubtful match vouches for nobody.
  const auto witnesses = std::ranges::count_if(
      rows, [id = leader](const Row* row) { return row->check.agrees_with == id && !row->check.doubt; });
  const bool is_vouched = voters > 1 && (!has_majority || 2 * static_cast<std::size_t>(witnesses) > voters);
  const Row* const dissenter = has_majority ? dissenter_among(rows, vote) : nullptr;
  for (Row* row : rows) {
    if (!row->check.agrees_with || row->status != Status::ok) continue;
    row->check.verified = is_vouched && !row->check.doubt ? Verified::agreement : Verified::none;
    if (!votes.contains(*row->check.agrees_with)) {
      row->fail(Status::wrong_result, "unlike other variants, " + row->check.doubt.text);
    } else if (!has_majority) {
      row->fail(Status::wrong_result, split_vote_message(*row, voters, votes.size()));
    } else if (dissenter &&
               (row->check.agrees_with == leader || row->check.agrees_with == dissenter->check.agrees_with)) {
      row->cast_doubt(
          {DoubtCause::disputed,
           fmt::format(
               "{} of {} variants agree, but {} does not; a reference under 'verify' would settle it", leader_votes,
               voters,
               dissenter->is_baseline ? "the baseline" : "the plainest, " + describe(dissenter->parameters) + ",")});
    } else if (row->check.agrees_with != leader) {
      row->fail(Status::wrong_result,
                fmt::format("differs from the {} of {} variants that agree", leader_votes, voters));
    }
  }
  return has_majority ? std::optional(leader) : std::nullopt;
}

}  // namespace warpsweep
