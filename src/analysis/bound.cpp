#include "analysis/bound.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/units.h"

namespace warpsweep {
namespace {

// A floor well above the measured time rests on a wrong premise, such as data that a nearer cache served.
constexpr double refuting_ratio = 1.25;
constexpr double launch_share = 0.6;
constexpr double notable_launch_share = 0.2;

}  // namespace

Finding find_bound(double time_us, double launch_us, std::vector<Floor> floors) {
  std::erase_if(floors,
                [&](const Floor& floor) { return floor.floor_us <= 0 || floor.floor_us > refuting_ratio * time_us; });
  for (Floor& floor : floors) floor.floor_us = std::min(floor.floor_us, time_us);
  std::ranges::stable_sort(floors, std::greater{}, &Floor::floor_us);
  std::set<std::string> names;
  std::erase_if(floors, [&](const Floor& floor) { return !names.insert(floor.name).second; });

  launch_us = std::min(launch_us, time_us);
  const Floor launch{"launch", launch_us,
                     fmt::format("spends {} of its time on launching, which takes {} with empty kernels",
                                 format_percent(launch_us / time_us), format_time(launch_us))};
  std::vector<Floor> named;
  if (launch_us < launch_share * time_us) {
    std::ranges::copy_if(floors, std::back_inserter(named), [&](const Floor& floor) {
      // Groups start at a fixed rate, which holds a kernel back fully or not at all. Other limits slow it before.
      return floor.floor_us >= (floor.name == "dispatch" ? 0.85 : explaining_share) * (time_us - launch_us);
    });
    named.resize(std::min<std::size_t>(named.size(), 3));
  }
  if (launch_us >= (named.empty() ? launch_share : notable_launch_share) * time_us) named.push_back(launch);

  Finding finding{std::move(floors)};
  if (launch_us > 0)
    finding.limits.insert(std::ranges::upper_bound(finding.limits, launch_us, std::greater{}, &Floor::floor_us),
                          launch);
  for (const Floor& floor : named)
    finding.explanation += (finding.explanation.empty() ? "" : "; it also ") + floor.phrase;
  if (!named.empty()) {
    finding.bound = named.front().name;
  } else if (!finding.limits.empty()) {
    const Floor& nearest = finding.limits.front();
    finding.explanation = fmt::format("is unexplained: the nearest limit, {}, accounts for {} of its time",
                                      nearest.name, format_percent(nearest.floor_us / time_us));
  }
  return finding;
}

}  // namespace warpsweep
