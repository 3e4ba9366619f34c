#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "analysis/race.h"
#include "analysis/ties.h"

namespace warpsweep {
namespace {

// A device whose speed wanders and decays, and on which one sample in twenty is disturbed.
struct SimulatedRace {
  SimulatedRace(const std::vector<double>& true_us, double noise, unsigned seed,
                const std::vector<int>& categories = {})
      : samples(true_us.size()) {
    std::mt19937 random(seed);
    std::vector<Series> all_series;
    all_series.reserve(samples.size());
    for (std::size_t i = 0; i < samples.size(); ++i)
      all_series.push_back({&samples[i], categories.empty() ? 0 : categories[i]});
    double tick = 0;
    const auto take_round = [&](std::vector<std::size_t> running) {
      std::ranges::shuffle(running, random);
      for (const std::size_t i : running) {
        ++tick;
        const double drift = 1 + 0.005 * std::sin(tick / 40) + 0.02 * tick / (tick + 500);
        const double outlier = std::bernoulli_distribution(0.05)(random) ? 1.5 : 1;
        samples[i].push_back(true_us[i] * drift * outlier * std::lognormal_distribution(0.0, noise)(random));
      }
    };
    run_race(all_series, {}, take_round, [] { return true; });
    std::vector<const std::vector<double>*> all;
    all.reserve(samples.size());
    for (const auto& each : samples) all.push_back(&each);
    standing = rank(all);
  }

  bool is_fastest(std::size_t i) const { return standing.best == i || std::ranges::count(standing.tied, i) > 0; }

  std::vector<std::vector<double>> samples;
  Standing standing;
};

TEST(Race, KeepsItsErrorRatesUnderDriftAndOutliers) {
  constexpr unsigned runs = 300;
  for (const double noise : {0.002, 0.01, 0.03}) {
    unsigned twins_split = 0;
    unsigned slower_tied = 0;
    for (unsigned seed = 0; seed < runs; ++seed) {
      const SimulatedRace race({100, 100, 103, 150}, noise, seed);
      twins_split += race.is_fastest(0) && race.is_fastest(1) ? 0 : 1;
      slower_tied += race.is_fastest(2) ? 1 : 0;
    }
    EXPECT_LE(twins_split, runs / 20) << "noise " << noise;
    EXPECT_LE(slower_tied, runs / 20) << "noise " << noise;
  }
}

TEST(Race, StopsClearLosersEarlyButNotTheLeadersOfACategory) {
  const SimulatedRace race({100, 101, 300, 200, 202}, 0.02, 1, {0, 0, 0, 1, 1});
  EXPECT_EQ(race.samples[2].size(), first_look);
  for (const std::size_t i : {0, 1, 3, 4}) EXPECT_GT(race.samples[i].size(), first_look) << i;
}

TEST(Race, TakesTheLeastSamplesWhenTimeIsUp) {
  std::vector<double> samples;
  run_race({{&samples}}, {}, [&](const auto& /*running*/) { samples.push_back(1); }, [] { return false; });
  EXPECT_EQ(samples.size(), first_look);
}

TEST(Ties, SaysWhenNoiseLeavesItOpen) {
  const std::vector<double> steady{100, 100.1, 100.2, 100.1, 100, 100.2, 100.1};
  const std::vector<double> close{100.6, 100.7, 100.6, 100.8, 100.7, 100.6, 100.7};
  const std::vector<double> noisy{90, 120, 105, 131, 99, 110, 108};
  EXPECT_EQ(rank({&close, &steady}).tied, std::vector<std::size_t>{0});
  EXPECT_FALSE(rank({&close, &steady}).is_open);
  EXPECT_TRUE(rank({&noisy, &steady}).is_open);
}

TEST(Ties, AFewSamplesTellOnlyWhatIsFarSlower) {
  const std::vector<double> best{10, 11, 12};
  const std::vector<double> near{14, 15, 16};
  const std::vector<double> far{90, 120, 130};
  const std::vector<double> once{120};
  EXPECT_EQ(rank({&best, &near, &far, &once}).tied, (std::vector<std::size_t>{1, 3}));
}

}  // namespace
}  // namespace warpsweep
