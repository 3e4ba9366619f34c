#include "occupancy/model.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "occupancy/resource_limits.h"

namespace warpsweep::occupancy {
namespace {

std::string sub_group_problem(const Architecture& architecture, std::int64_t size) {
  if (std::ranges::count(architecture.sub_group_sizes, size) > 0) return "";
  return fmt::format("sub-groups of {}: the sizes on {} are {}", size, architecture.name,
                     fmt::join(architecture.sub_group_sizes, ", "));
}

}  // namespace

Usage usage_of(const Architecture& architecture, const ResourceReport& report, std::int64_t threads,
               std::int64_t dynamic_shared_bytes) {
  Usage usage{.threads = threads,
              .registers = std::max(report.registers, report.accumulator_registers),
              .shared_bytes = dynamic_shared_bytes,
              .barriers = report.barriers.value_or(0),
              .scalar_registers = report.scalar_registers};
  if (architecture.registers.accumulators == Accumulators::same_file && report.accumulator_registers > 0) {
    constexpr std::int64_t accumulator_alignment = 4;
    usage.registers = round_up(report.registers, accumulator_alignment) + report.accumulator_registers;
  }
  // A negative size stays as it is, so that it is refused.
  if (dynamic_shared_bytes >= 0) {
    usage.shared_bytes += std::min(report.shared_bytes, std::numeric_limits<std::int64_t>::max() - usage.shared_bytes);
  }
  return usage;
}

std::string shape_problem(const Architecture& architecture, const Shape& work_group) {
  const std::string subject = "a work-group of " + work_group.text();
  if (std::ranges::min(work_group.sizes) < 1) return subject + " has no threads";
  if (work_group.total() > architecture.threads_per_group) {
    return fmt::format("{}: {} allows at most {} threads", subject, architecture.name, architecture.threads_per_group);
  }
  for (std::size_t axis = 0; axis < work_group.sizes.size(); ++axis) {
    if (work_group[axis] <= architecture.largest_shape[axis]) continue;
    return fmt::format("{}: {} allows at most {} threads along {}", subject, architecture.name,
                       architecture.largest_shape[axis], "xyz"[axis]);
  }
  return "";
}

Occupancy occupancy_of(const Architecture& architecture, const Usage& usage) {
  return occupancy_of(architecture, Shape{{usage.threads, 1, 1}}, usage);
}

Occupancy occupancy_of(const Architecture& architecture, const Shape& work_group, Usage usage) {
  usage.threads = work_group.total();
  Occupancy result;
  result.sub_group_size = usage.sub_group_size == 0 ? architecture.sub_group_sizes.front() : usage.sub_group_size;

  ResourceLimit threads{0, shape_problem(architecture, work_group)};
  if (threads.problem.empty()) threads.problem = sub_group_problem(architecture, result.sub_group_size);
  ResourceLimit groups{architecture.groups_per_unit};
  std::optional<SubGroups> sub_groups;
  if (threads.problem.empty()) {
    sub_groups = {.size = result.sub_group_size, .count = ceil_div(usage.threads, result.sub_group_size)};
    threads.groups = architecture.sub_groups_per_unit / sub_groups->count;
    if (sub_groups->count == 1 && !architecture.caps_single_sub_groups) groups = {};
  }
  const std::array<ResourceLimit, resource_names.size()> limits{
      threads, groups, register_limit(architecture, usage, sub_groups), shared_limit(architecture, usage.shared_bytes),
      barrier_limit(architecture, usage.barriers)};

  result.groups_per_unit = architecture.sub_groups_per_unit;
  for (const ResourceLimit& limit : limits) {
    if (limit.groups) result.groups_per_unit = std::min(result.groups_per_unit, *limit.groups);
    if (!limit.problem.empty()) result.message += (result.message.empty() ? "" : "; ") + limit.problem;
  }
  for (std::size_t i = 0; i < limits.size(); ++i) {
    result.resource_limits.at(i) = limits.at(i).groups;
    if (limits.at(i).groups == result.groups_per_unit) result.limits.emplace_back(resource_names.at(i));
  }
  if (sub_groups) {
    result.occupancy = static_cast<double>(result.groups_per_unit * sub_groups->count) /
                       static_cast<double>(architecture.sub_groups_per_unit);
  }
  return result;
}

}  // namespace warpsweep::occupancy
