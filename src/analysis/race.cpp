#include "analysis/race.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "analysis/statistics.h"
#include "analysis/ties.h"

namespace warpsweep {
namespace {

constexpr double stop_confidence = 0.98;
constexpr double precise_ratio = 1.003;  // A row that sits right on the 1% line is as well known as it need be.

Estimate without_drift(const Series& series) {
  std::vector<double> samples = *series.samples_us;
  for (double& sample : samples) sample /= series.drift;
  return estimate(std::move(samples), stop_confidence);
}

void judge_category(const std::vector<std::size_t>& members, const std::map<std::size_t, Estimate>& estimates,
                    std::set<std::size_t>& contenders, bool& is_decided) {
  const std::size_t leader =
      *std::ranges::min_element(members, {}, [&](std::size_t i) { return estimates.at(i).median; });
  contenders.insert(leader);
  for (const std::size_t member : members) {
    const auto ratio = ratio_interval(estimates.at(member), estimates.at(leader));
    if (member == leader || (ratio && ratio->low > tie_ratio)) continue;
    contenders.insert(member);
    is_decided &= ratio && (ratio->high < tie_ratio || ratio->high < ratio->low * precise_ratio);
  }
}

}  // namespace

RaceState judge_race(const std::vector<Series>& all_series) {
  std::map<std::size_t, Estimate> estimates;
  std::vector<std::size_t> everyone;
  std::map<int, std::vector<std::size_t>> categories;
  for (std::size_t i = 0; i < all_series.size(); ++i) {
    if (all_series[i].samples_us->empty()) continue;
    estimates[i] = without_drift(all_series[i]);
    everyone.push_back(i);
    categories[all_series[i].category].push_back(i);
  }
  RaceState state;
  std::set<std::size_t> contenders;
  if (categories.size() > 1) judge_category(everyone, estimates, contenders, state.is_decided);
  for (const auto& [category, members] : categories) judge_category(members, estimates, contenders, state.is_decided);
  state.contenders.assign(contenders.begin(), contenders.end());
  return state;
}

void run_race(const std::vector<Series>& all_series, const RaceLimits& limits,
              const std::function<void(const std::vector<std::size_t>&)>& take_round,
              const std::function<bool()>& has_time) {
  std::size_t rounds = 0;
  for (const Series& series : all_series) rounds = std::max(rounds, series.samples_us->size());
  std::vector<std::size_t> running(all_series.size());
  std::iota(running.begin(), running.end(), 0);
  for (; rounds < limits.least_samples; ++rounds) take_round(running);

  while (rounds < limits.most_samples && has_time()) {
    const RaceState state = judge_race(all_series);
    if (state.is_decided) return;
    for (const std::size_t next_look = std::min(2 * rounds, limits.most_samples); rounds < next_look && has_time();
         ++rounds)
      take_round(state.contenders);
  }
}

}  // namespace warpsweep
