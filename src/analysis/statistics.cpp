#include "analysis/statistics.h"
#include "base/invariant.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace warpsweep {
namespace {

double middle_of_sorted(const std::vector<double>& sorted) {
  require_that(!sorted.empty(), "a median has samples");
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

// How many samples at either end lie outside the interval, counting its bound.
std::size_t safe_ranks_of(std::size_t count, double confidence) {
  // The true median lies below sample k (from 0) only if at most k samples fell below it, as in so many tosses of a
  // coin.
  double log_chance = -static_cast<double>(count) * std::numbers::ln2;
  std::size_t rank = 0;
  double below = std::exp(log_chance);
  while (below <= (1 - confidence) / 2) {
    log_chance += std::log(static_cast<double>(count - rank) / static_cast<double>(rank + 1));
    below += std::exp(log_chance);
    ++rank;
  }
  return rank;
}

}  // namespace

double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return middle_of_sorted(samples);
}

Estimate estimate(std::vector<double> samples, double confidence) {
  std::ranges::sort(samples);
  const std::size_t safe_ranks = safe_ranks_of(samples.size(), confidence);
  if (safe_ranks == 0) return {middle_of_sorted(samples)};
  return {middle_of_sorted(samples), Interval{samples[safe_ranks - 1], samples[samples.size() - safe_ranks]}};
}

// Zou and Donner's method of variance recovery, on logarithms.
std::optional<Interval> ratio_interval(const Estimate& a, const Estimate& b) {
  if (!a.interval || !b.interval) return std::nullopt;
  const double down = std::hypot(std::log(a.median / a.interval->low), std::log(b.interval->high / b.median));
  const double up = std::hypot(std::log(a.interval->high / a.median), std::log(b.median / b.interval->low));
  return Interval{a.median / b.median * std::exp(-down), a.median / b.median * std::exp(up)};
}

}  // namespace warpsweep
