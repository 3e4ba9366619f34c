#include "results/verdicts.h"

#include <algorithm>
#include <deque>

#include "analysis/ties.h"
#include "results/majority.h"
#include "results/reason.h"
#include "results/shards.h"

namespace warpsweep {
namespace {

// Ranks those rows, sets `flag` on the winner and its ties, and gives the standing in the rows' own indexes.
Standing mark_fastest(std::vector<Row>& rows, const std::vector<std::size_t>& indexes, bool Rank::* flag) {
  std::vector<const std::vector<double>*> samples;
  samples.reserve(indexes.size());
  std::deque<std::vector<double>> costs;
  for (const std::size_t i : indexes) samples.push_back(&costs.emplace_back(rows[i].cost_samples()));
  Standing standing = rank(samples);
  rows[standing.best = indexes[standing.best]].rank.*flag = true;
  for (std::size_t& tied : standing.tied) rows[tied = indexes[tied]].rank.*flag = true;
  return standing;
}

void add_speedups(const std::vector<Row*>& contest) {
  const auto baseline = std::ranges::find_if(contest, &Row::is_baseline);
  const bool has_baseline = baseline != contest.end() && (*baseline)->time;
  for (Row* row : contest) {
    row->rank.speedup.reset();
    if (has_baseline && row->time && row->has_wall_time() == (*baseline)->has_wall_time())
      row->rank.speedup = (*baseline)->median_us() / row->median_us();
  }
}

Verdict decide(std::vector<Row>& rows, const std::vector<std::size_t>& contest, const std::set<std::string>& finished) {
  const Row& first = rows[contest.front()];
  Verdict verdict{first.study, first.device, first.problem};
  verdict.is_complete = finished.contains(contest_key(first.device, first.study, first.problem));
  std::vector<Row*> members;
  members.reserve(contest.size());
  for (const std::size_t i : contest) members.push_back(&rows[i]);
  // Shards cannot vote together before their outputs have been compared.
  const bool is_merged = std::ranges::any_of(members, [](const Row* row) { return row->shard.has_value(); });
  if (!verdict.is_complete && !is_merged) settle_by_majority(members);
  add_speedups(members);

  std::vector<std::size_t> timed;
  std::map<std::string, std::vector<std::size_t>> by_memory;
  for (Row* row : members) row->rank.fastest = row->rank.fastest_in_memory = false;
  for (const Row* row : eligible_among(members))
    by_memory[row->memory].push_back(timed.emplace_back(row - rows.data()));
  for (const auto& [memory, indexes] : by_memory) mark_fastest(rows, indexes, &Rank::fastest_in_memory);
  if (!timed.empty()) {
    const Standing standing = mark_fastest(rows, timed, &Rank::fastest);
    verdict.best = standing.best;
    verdict.tied = standing.tied;
    verdict.is_open = standing.is_open;
  }
  verdict.reason = reason_for(verdict, rows, {members.begin(), members.end()});
  if (is_merged) verdict.reason += shard_caveat(verdict, rows, {members.begin(), members.end()});
  return verdict;
}

}  // namespace

void decide_verdicts(Results& results, const std::set<std::string>& finished) {
  results.verdicts.clear();
  for (const auto& contest : results.contests()) results.verdicts.push_back(decide(results.rows, contest, finished));
}

}  // namespace warpsweep
