#include "analysis/ties.h"

#include <algorithm>
#include <numeric>

#include "analysis/statistics.h"
#include "base/invariant.h"

namespace warpsweep {
namespace {

// For samples that are too few for an interval. One stall can lengthen a single sample by any amount.
bool lies_far_above(const std::vector<double>& samples, const std::vector<double>& best) {
  constexpr double far_ratio = 1.5;
  return samples.size() > 1 && std::ranges::min(samples) > far_ratio * std::ranges::max(best);
}

}  // namespace

Standing rank(const std::vector<const std::vector<double>*>& samples) {
  require_that(!samples.empty(), "a ranking has a winner");
  std::vector<Estimate> estimates;
  estimates.reserve(samples.size());
  for (const auto* each : samples) estimates.push_back(estimate(*each, verdict_confidence));
  std::vector<std::size_t> order(samples.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return estimates[i].median; });

  constexpr double open_ratio = 1.03;  // A tie that may hide this much is worth a warning.
  Standing standing{order.front()};
  const Estimate& best = estimates[standing.best];
  for (auto i = order.begin() + 1; i != order.end(); ++i) {
    const auto ratio = ratio_interval(estimates[*i], best);
    const bool is_close = estimates[*i].median <= best.median * tie_ratio;
    if (!is_close && (ratio ? ratio->low > 1 : lies_far_above(*samples[*i], *samples[standing.best]))) continue;
    standing.tied.push_back(*i);
    standing.is_open |= !is_close || !ratio || ratio->high > open_ratio;
  }
  return standing;
}

}  // namespace warpsweep
