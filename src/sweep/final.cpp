#include "sweep/final.h"

#include <algorithm>
#include <cmath>

#include "base/clock.h"

namespace warpsweep {
namespace {

int category_of(const Row& row, const ProblemSpace& space) {
  return static_cast<int>(space.variants.at(row.variant).memory);
}
double row_time_us(const Row* row) { return row->time ? row->median_us() : INFINITY; }

// The rows that are not clearly slower, fastest first, but with each memory type's best among the first.
std::vector<Row*> contenders_among(const std::vector<Row*>& rows, const ProblemSpace& space,
                                   const std::map<std::int64_t, double>& drift) {
  const auto drift_of = [&](const Row* row) { return drift.contains(row->variant) ? drift.at(row->variant) : 1; };
  std::vector<Series> all_series;
  all_series.reserve(rows.size());
  for (const Row* row : rows) all_series.push_back({&row->samples_us(), category_of(*row, space), drift_of(row)});
  std::vector<Row*> contenders;
  for (const std::size_t i : judge_race(all_series).contenders) contenders.push_back(rows[i]);
  std::ranges::stable_sort(contenders, {}, [&](const Row* row) { return row_time_us(row) / drift_of(row); });
  std::set<int> categories;
  std::set<const Row*> leaders;
  for (const Row* row : contenders) {
    if (categories.insert(category_of(*row, space)).second) leaders.insert(row);
  }
  std::ranges::stable_partition(contenders, [&](const Row* row) { return leaders.contains(row); });
  contenders.resize(std::min(contenders.size(), cohort_size));
  return contenders;
}

// The fastest of the rows whose earlier times beat all the finalists' new ones.
std::vector<Row*> seemingly_faster(std::vector<Row*> rows, const std::vector<Row*>& finalists) {
  double best_us = INFINITY;
  for (const Row* row : finalists) best_us = std::min(best_us, row_time_us(row));
  std::erase_if(rows, [&](const Row* row) { return row_time_us(row) >= best_us; });
  std::ranges::stable_sort(rows, {}, row_time_us);
  rows.resize(std::min(rows.size(), 2 * cohort_size));
  return rows;
}

// Returns the rows that were sampled to the end.
std::vector<Row*> race(std::deque<Candidate>& candidates, const ProblemSpace& space, const RaceLimits& limits,
                       Session& session, Rounds& rounds) {
  std::erase_if(candidates, [](const Candidate& candidate) { return candidate.row->status != Status::ok; });
  std::vector<Series> all_series;
  all_series.reserve(candidates.size());
  for (const Candidate& candidate : candidates)
    all_series.push_back({&candidate.samples_us, category_of(*candidate.row, space)});
  std::vector<Candidate*> running = pointers_to(candidates);
  const auto take_round = [&](const std::vector<std::size_t>& indexes) {
    running.clear();
    for (const std::size_t i : indexes) running.push_back(&candidates[i]);
    rounds.take(running);
  };
  const double deadline_s = monotonic_s() + session.options.final_s.value_or(session.device.is_gpu ? 0.15 : 2);
  run_race(all_series, limits, take_round, [&] { return monotonic_s() < deadline_s; });

  rounds.note_card_state(running);
  for (const Candidate& candidate : candidates) candidate.commit();
  std::vector<Row*> finishers;
  finishers.reserve(running.size());
  for (const Candidate* candidate : running) finishers.push_back(candidate->row);
  return finishers;
}

}  // namespace

void run_final(Session& session, const ProblemSpace& space, const RaceLimits& limits, const std::vector<Row*>& rows,
               const std::map<std::int64_t, double>& drift, std::deque<Candidate> only_cohort) {
  if (std::ranges::none_of(rows, &Row::is_timed)) return;
  Rounds rounds(session, space.study->first().cache);
  std::deque<Candidate> candidates = std::move(only_cohort);
  std::vector<Row*> finalists = contenders_among(rows, space, drift);
  // If the device has slowed down, a row from outside the final may now look best. It has to show that in a rerun.
  constexpr int most_races = 3;
  for (int attempt = 0; attempt < most_races; ++attempt) {
    if (candidates.empty()) {
      candidates = candidates_for(finalists, space, session);
      rounds.warm_up(pointers_to(candidates));
    }
    finalists = race(candidates, space, limits, session, rounds);
    if (std::ranges::find(finalists, *std::ranges::min_element(rows, {}, row_time_us)) != finalists.end()) return;
    std::ranges::copy(seemingly_faster(rows, finalists), std::back_inserter(finalists));
    candidates.clear();
  }
  for (Row* row : finalists) row->add_note("the device's speed kept changing, so the ranking is unsure");
}

}  // namespace warpsweep
