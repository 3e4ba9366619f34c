#pragma once

#include <functional>
#include <vector>

namespace warpsweep {

// The fewest samples whose range holds the median with the confidence that the stop rule needs.
constexpr std::size_t first_look = 7;

// Series compete with all others, and apart from that within their category: their memory type.
struct Series {
  const std::vector<double>* samples_us = nullptr;  // Empty once it has failed.
  int category = 0;
  double drift = 1;  // How much slower the device was when it was sampled.
};

struct RaceState {
  std::vector<std::size_t> contenders;  // Not clearly slower than the leader of all, or than that of their category.
  bool is_decided = true;               // More samples would not change which of them are tied.
};

RaceState judge_race(const std::vector<Series>& all_series);

struct RaceLimits {
  std::size_t least_samples = first_look;
  std::size_t most_samples = 64 * first_look;
};

// Has the contenders sampled in rounds until the race is decided or `has_time` says no. It looks only when the
// rounds have doubled, since each look is another chance of a false stop.
void run_race(const std::vector<Series>& all_series, const RaceLimits& limits,
              const std::function<void(const std::vector<std::size_t>&)>& take_round,
              const std::function<bool()>& has_time);

}  // namespace warpsweep
