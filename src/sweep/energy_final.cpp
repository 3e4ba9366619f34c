#include "sweep/energy_final.h"

#include <algorithm>
#include <cmath>

#include "analysis/race.h"
#include "analysis/statistics.h"
#include "base/clock.h"

namespace warpsweep {
namespace {

constexpr double contending_energy = 1.05;  // Over the least. Two single readings may be off by half of that each.
constexpr std::size_t most_contenders = 8;  // A reading takes half a second.
constexpr double usual_energy_final_s = 15;

double energy_of(const Row* row) { return row->cost().value_or(INFINITY); }

}  // namespace

void run_energy_final(Session& session, const ProblemSpace& space, std::vector<Row*> rows) {
  const double final_s = session.options.final_s.value_or(usual_energy_final_s);
  if (rows.empty() || final_s == 0) return;
  std::ranges::stable_sort(rows, {}, energy_of);
  std::erase_if(
      rows, [least = energy_of(rows.front())](const Row* row) { return energy_of(row) > contending_energy * least; });
  if (rows.size() < 2) return;
  rows.resize(std::min(rows.size(), most_contenders));

  std::deque<Candidate> candidates = candidates_for(rows, space, session);
  std::vector<std::vector<double>> joules(candidates.size());
  std::vector<Series> all_series;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (auto& energy = candidates[i].row->energy) energy->samples_watts.clear();
    all_series.push_back({&joules[i]});
  }
  Rounds rounds(session, space.study->first().cache);
  const auto take_round = [&](const std::vector<std::size_t>& indexes) {
    for (const std::size_t i : indexes) {
      Row& row = *candidates[i].row;
      rounds.measure_power({&candidates[i]});
      if (row.energy) {
        row.energy->samples_watts.push_back(row.energy->watts);
        row.set_power(median(row.energy->samples_watts));
      }
      joules[i] = row.cost_samples();
    }
  };
  const double deadline_s = monotonic_s() + final_s;
  run_race(all_series, {}, take_round, [&] { return monotonic_s() < deadline_s; });
}

}  // namespace warpsweep
