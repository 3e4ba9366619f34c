#include "sweep/resumed_rows.h"

#include <algorithm>

#include "base/clock.h"
#include "sweep/output_checker.h"

namespace warpsweep {
namespace {

// Judged within each shard, or a slow card would hide its best variant. Rows from before a resume count as one more.
std::set<std::int64_t> finalists_of_shards(const std::vector<Row>& rows, const ProblemSpace& space) {
  std::map<std::int64_t, std::vector<const Row*>> shards;
  for (const Row& row : rows) {
    if (row.is_timed() && row.samples_us().size() >= first_look) shards[row.shard.value_or(-1)].push_back(&row);
  }
  std::set<std::int64_t> finalists;
  for (const auto& [shard, members] : shards) {
    std::vector<Series> all_series;
    all_series.reserve(members.size());
    for (const Row* row : members)
      all_series.push_back({&row->samples_us(), static_cast<int>(space.variants.at(row->variant).memory)});
    for (const std::size_t i : judge_race(all_series).contenders) finalists.insert(members[i]->variant);
  }
  return finalists;
}

// Each shard named its outputs after its own variants. Running one variant for each name shows which are the same.
// Where that variant fails here, the rows it spoke for are dropped, and so speak for themselves.
void unite_outputs(Session& session, const ProblemSpace& space, std::vector<Row>& rows) {
  const TimeSpent spent(session.wall_s["verify"]);
  OutputChecker checker(session, space);
  std::map<std::int64_t, std::optional<std::int64_t>> united;
  std::vector<Row> standing;
  for (Row& row : rows) {
    if (row.check.agrees_with) {
      const auto [entry, is_new] = united.try_emplace(*row.check.agrees_with);
      try {
        Row witness{.variant = entry->first};
        if (is_new) checker.verify(session.job_for(space.resolve(witness.variant, session.device)), witness);
        row.check.agrees_with = is_new ? entry->second = witness.check.agrees_with : entry->second;
      } catch (const RowFailure&) {
        continue;
      }
      if (!row.check.agrees_with) continue;
    }
    standing.push_back(std::move(row));
  }
  rows = std::move(standing);
  session.bench.forget_data();
}

}  // namespace

std::vector<std::int64_t> take_rows_to_remeasure(Session& session, const ProblemSpace& space, std::vector<Row>& rows) {
  const bool is_merged = std::ranges::any_of(rows, [](const Row& row) { return row.shard.has_value(); });
  std::set<std::int64_t> taken_out;
  for (const Row& row : rows) taken_out.insert(row.variant);
  const std::set<std::int64_t> finalists = finalists_of_shards(rows, space);
  for (const std::int64_t variant : finalists)
    prefetch_job(space.resolve(variant, session.device), session.device, session.compiler);
  std::erase_if(rows, [&](const Row& row) {
    const bool was_outvoted = row.shard && row.status == Status::wrong_result && row.check.agrees_with;
    const bool lacks_energy = session.options.measures_energy && !row.energy;
    const bool is_unfinished =
        row.status == Status::ok && (lacks_energy || row.samples_us().size() < session.options.samples.least_samples);
    return was_outvoted || is_unfinished || finalists.contains(row.variant);
  });
  if (is_merged) unite_outputs(session, space, rows);
  for (const Row& row : rows) taken_out.erase(row.variant);
  return {taken_out.begin(), taken_out.end()};
}

}  // namespace warpsweep
