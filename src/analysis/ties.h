#pragma once

#include <vector>

namespace warpsweep {

// A smaller gain is not worth an edit to a program, and may be noise.
constexpr double least_gain = 1.03;

constexpr double tie_ratio = 1.01;
constexpr double verdict_confidence = 0.95;

struct Standing {
  std::size_t best = 0;
  std::vector<std::size_t> tied;  // Within 1% of the best, or not separable from it; fastest first.
  bool is_open = false;           // A tie rests on noise: more samples might break it.
};

// Ranks one or more sets of samples by their medians.
Standing rank(const std::vector<const std::vector<double>*>& samples);

}  // namespace warpsweep
