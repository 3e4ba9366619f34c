#include "results/majority.h"

#include <fmt/format.h>

#include <algorithm>

#include "plan/measurement.h"

namespace warpsweep {
namespace {

// Variants that do nothing, or give only zeros, agree without being right.
int weight_of(const Row& row) {
  if (row.doubt.empty() || row.doubt.starts_with(partly_telling)) return 2;
  return row.doubt.starts_with(wrote_nothing) ? 0 : 1;
}

std::string split_vote_message(const Row& row, std::size_t voters, std::size_t outputs) {
  const bool is_of_a_program = row.cache.empty();
  return fmt::format("the {} variants give {} different outputs and none has a majority{}", voters, outputs,
                     is_of_a_program ? "" : "; a reference under 'verify' would settle it");
}

}  // namespace

Vote count_votes(const std::vector<const Row*>& rows) {
  std::map<std::int64_t, int> weights;
  int heaviest = 0;
  for (const Row* row : rows) {
    if (!row->agrees_with) continue;
    int& weight = weights[*row->agrees_with];
    heaviest = std::max(heaviest, weight = std::max(weight, weight_of(*row)));
  }
  Vote vote;
  for (const Row* row : rows) {
    if (!row->agrees_with || weights[*row->agrees_with] < heaviest) continue;
    ++vote.by_output[*row->agrees_with];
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
  const auto [votes, voters, leader, leader_votes] = count_votes({rows.begin(), rows.end()});
  if (voters == 0) return std::nullopt;
  const bool has_majority = 2 * leader_votes > voters;
  // A doubtful match vouches for nobody.
  const auto witnesses = std::ranges::count_if(
      rows, [id = leader](const Row* row) { return row->agrees_with == id && row->doubt.empty(); });
  const bool is_vouched = voters > 1 && (!has_majority || 2 * static_cast<std::size_t>(witnesses) > voters);
  for (Row* row : rows) {
    if (!row->agrees_with || row->status != Status::ok) continue;
    row->verified = is_vouched && row->doubt.empty() ? Verified::agreement : Verified::none;
    if (!votes.contains(*row->agrees_with)) {
      row->fail(Status::wrong_result, "unlike other variants, " + row->doubt);
    } else if (!has_majority) {
      row->fail(Status::wrong_result, split_vote_message(*row, voters, votes.size()));
    } else if (row->agrees_with != leader) {
      row->fail(Status::wrong_result,
                fmt::format("differs from the {} of {} variants that agree", leader_votes, voters));
    }
  }
  return has_majority ? std::optional(leader) : std::nullopt;
}

}  // namespace warpsweep
