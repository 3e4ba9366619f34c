#include "capture/proposal.h"

#include <algorithm>
#include <utility>

namespace warpsweep::capture {
namespace {

constexpr std::int64_t warp_threads = 32;
constexpr std::int64_t most_group_threads = 1024;
constexpr std::int64_t most_groups_beyond_x = 65535;

bool keeps_warps(const Sizes& own, const Sizes& other) {
  const bool has_whole_rows = own[0] % warp_threads == 0 && other[0] % warp_threads == 0;
  const bool has_whole_planes = own[0] * own[1] % warp_threads == 0 && other[0] * other[1] % warp_threads == 0;
  return has_whole_rows || (own[0] == other[0] && has_whole_planes);
}

std::optional<std::int64_t> threads_along(std::size_t axis, const Proposal& proposal, const Geometry& launch) {
  const GridRule& rule = proposal.rule;
  const std::int64_t size = proposal.work_group.at(axis);
  const std::int64_t threads = launch.threads.at(axis);
  const std::optional<std::int64_t> own = launch.work_group ? std::optional(launch.work_group->at(axis)) : std::nullopt;
  if (const auto& rebuild = proposal.rebuild) {
    const std::int64_t scaled = product_of({threads, rebuild->threads_times.at(axis), 1});
    const std::int64_t divisor = product_of({size, rebuild->threads_over.at(axis), 1});
    const bool fits = own == rebuild->own_work_group.at(axis) && scaled > 0 && divisor > 0 && scaled % divisor == 0;
    return fits ? std::optional(scaled / divisor * size) : std::nullopt;
  }
  if (rule.axes.at(axis) == AxisRule::fixed) return size == own.value_or(1) ? std::optional(threads) : std::nullopt;
  if (rule.axes.at(axis) == AxisRule::same_groups) {
    if (!own || (size < *own && !rule.may_lose_threads)) return std::nullopt;
    return groups_for(threads, *own) * size;
  }
  if (rule.keeps_groups_whole && (!own || size % std::max<std::int64_t>(*own, 1) != 0)) return std::nullopt;
  if (axis == 0 && proposal.grid_threads) {
    const std::int64_t wanted = groups_for(*proposal.grid_threads, size) * size;
    if (!rule.takes_any_size || wanted < 1 || (wanted < threads && !rule.may_lose_threads)) return std::nullopt;
    return wanted;
  }
  if (threads % size != 0 && !rule.may_round_up.at(axis)) return std::nullopt;
  return groups_for(threads, size) * size;
}

}  // namespace

bool GridRule::repeats_work_in(const Geometry& launch) const {
  const Sizes shape = launch.work_group.value_or(launch.threads);
  const Sizes groups = launch.groups().value_or(Sizes{1, 1, 1});
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if ((shape.at(axis) > 1 && !reads_thread.at(axis)) || (groups.at(axis) > 1 && !reads_group.at(axis))) return true;
  }
  return false;
}

std::optional<Geometry> Proposal::geometry_for(const Geometry& launch) const {
  if (triton || (bounds && product_of(work_group) > bounds->threads)) return std::nullopt;
  if (bounds && launch.work_group == work_group && !grid_threads) return launch;
  if (std::ranges::min(work_group) < 1 || product_of(work_group) > most_group_threads ||
      (!rebuild && rule.repeats_work_in(launch)))
    return std::nullopt;
  if (rule.keeps_warps_whole && !(launch.work_group && keeps_warps(*launch.work_group, work_group)))
    return std::nullopt;
  if (rule.shared_items &&
      product_of(work_group) > std::max(*rule.shared_items, product_of(launch.work_group.value_or(Sizes{}))))
    return std::nullopt;
  Geometry changed = launch;
  changed.work_group = work_group;
  for (std::size_t axis = 0; axis < work_group.size(); ++axis) {
    const auto threads = threads_along(axis, *this, launch);
    const std::int64_t size = work_group.at(axis);
    const bool is_absent = std::cmp_greater_equal(axis, launch.dimensions);
    if (!threads || (is_absent && size > 1) || *threads / size > (axis == 0 ? INT32_MAX : most_groups_beyond_x))
      return std::nullopt;
    changed.threads.at(axis) = *threads;
  }
  changed.shared_bytes *= shared_growth(launch, changed);
  return changed;
}

std::optional<Geometry> Proposal::change_for(const Geometry& launch) const {
  const auto other = geometry_for(launch);
  return other == launch && !changes_code() ? std::nullopt : other;
}

}  // namespace warpsweep::capture
