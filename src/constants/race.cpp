#include "constants/race.h"

#include <algorithm>

#include "analysis/ties.h"

namespace warpsweep::constants {
namespace {

struct Spread {
  double least;
  double median;
  double most;
};

Spread spread_of(const std::vector<Outcome>& runs, const auto& figure) {
  std::vector<double> figures;
  std::ranges::transform(runs, std::back_inserter(figures), figure);
  std::ranges::sort(figures);
  return {figures.front(), figures[figures.size() / 2], figures.back()};
}

// Nearly every run of one side beats nearly every run of the other.
bool is_surely_less(const Spread& one, const Spread& other) {
  return one.median * least_gain < other.median && one.median < other.least && one.most < other.most;
}

// All that a program might print of its launches.
void add_sizes(std::set<std::int64_t>& sizes, const KernelUses& kernels) {
  for (const auto& [name, use] : kernels) {
    for (const capture::Geometry& launch : use.geometries) {
      for (const auto& sides : {std::optional(launch.threads), launch.work_group, launch.groups()}) {
        if (!sides) continue;
        sizes.insert(sides->begin(), sides->end());
        sizes.insert(capture::product_of(*sides));
      }
    }
  }
}

Reference::Runs answers_of(const std::vector<Outcome>& runs) {
  Reference::Runs answers;
  for (const Outcome& run : runs) answers.push_back(&run.answers);
  return answers;
}

}  // namespace

std::optional<std::string> changed_text(const Race& race, const Reference& reference, const Changes& changes) {
  Leeway leeway = leeway_for(changes, !race.is_exact);
  add_sizes(leeway.launch_sizes.emplace(), race.before.front().kernels);
  add_sizes(*leeway.launch_sizes, race.after.front().kernels);
  return reference.steady_change(answers_of(race.before), answers_of(race.after), leeway);
}

std::optional<Patch> patch_from(const Race& race, const Changes& changes) {
  const Spread before = spread_of(race.before, &Outcome::total_us);
  const Spread after = spread_of(race.after, &Outcome::total_us);
  // The host may have to do what the kernels no longer do. Start-up varies by much.
  const bool slows_the_host =
      spread_of(race.after, &Outcome::wall_s).least > 1.05 * spread_of(race.before, &Outcome::wall_s).most + 0.1;
  if (!is_surely_less(after, before) || slows_the_host) return std::nullopt;
  Patch patch{changes, before.median, after.median, std::ssize(race.after), race.is_exact, {}};
  for (const auto& [name, now] : race.after.front().kernels) {
    const auto time_us = [&name](const Outcome& run) {
      return run.kernels.contains(name) ? run.kernels.at(name).total_us : 0;
    };
    const Spread old_us = spread_of(race.before, time_us);
    const Spread new_us = spread_of(race.after, time_us);
    const auto old = race.before.front().kernels.find(name);
    if (old == race.before.front().kernels.end()) continue;
    if (now.geometries != old->second.geometries || (now.ids != old->second.ids && is_surely_less(new_us, old_us)))
      patch.kernels.push_back(
          {name, {old->second.ids.begin(), old->second.ids.end()}, old_us.median, new_us.median, now.costliest});
  }
  return patch;
}

}  // namespace warpsweep::constants
