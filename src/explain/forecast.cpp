#include "explain/forecast.h"

#include <algorithm>

namespace warpsweep {

std::optional<double> speedup_at_most(const Floor& floor, const Evidence& evidence, std::set<Cause> lightened) {
  lightened.insert({floor.cause, Cause::latency});
  const auto is_lifted = [&](Cause cause) { return lightened.contains(cause); };
  std::map<CardPart, double> left_us;
  for (const Cost& cost : evidence.costs) {
    if (!is_lifted(cost.cause)) left_us[cost.part] += cost.time_us - (is_lifted(cost.waste_cause) ? cost.waste_us : 0);
  }
  double next_us = 0;
  for (const Floor& each : floors_of(evidence)) next_us = std::max(next_us, left_us[each.part]);
  // A launch overlaps with the work in part. Without it, a tiny kernel has no floor.
  if (floor.part == CardPart::launch) return std::nullopt;
  return std::max(evidence.time_us / std::max({next_us, evidence.launch_us, evidence.time_us / 1000}), 1.0);
}

double speedup_expected(Cause cause, double at_most, const Evidence& evidence) {
  // Of the time that could go. Other addresses cost little, and the other cures add instructions. Fitted to the twins
  // of scripts/bench/causes.
  const bool moves_addresses =
      cause == Cause::access_pattern || cause == Cause::bank_conflicts || cause == Cause::atomics;
  const double share_that_stays = moves_addresses ? 0.04 : 0.1;
  // In a short kernel, the launch weighs more than that.
  const double left = 1 / at_most;
  return 1 / std::min(left + std::max(share_that_stays * (1 - left), evidence.launch_us / evidence.time_us), 1.0);
}

double speedup_at_the_ceiling(const Floor& floor, const Evidence& evidence) {
  return std::max(evidence.time_us / (floor.floor_us + evidence.launch_us), 1.0);
}

}  // namespace warpsweep
