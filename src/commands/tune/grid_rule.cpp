#include "commands/tune/grid_rule.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>

#include "backends/table.h"

namespace warpsweep {
namespace {

using Json = nlohmann::ordered_json;

enum Probe : std::uint8_t { own_launch, other_group_count, fewer_threads, first_other_shape };

using Sizes = std::vector<std::int64_t>;

// The shape and the groups of each probe. The last ones halve and double the shape along each axis.
std::vector<std::pair<Sizes, Sizes>> probe_launches(const capture::RecordedLaunch& launch) {
  std::vector<std::pair<Sizes, Sizes>> probes(first_other_shape, {launch.work_group, launch.groups()});
  std::int64_t& count = probes[other_group_count].second.front();
  const std::int64_t cluster = launch.cluster.empty() ? 1 : launch.cluster.front();
  count = cluster * (count > cluster ? ceil_div(count, 4 * cluster) : 4);
  probes[fewer_threads].first.front() = ceil_div(launch.work_group.front(), 2);
  for (std::size_t axis = 0; axis < launch.work_group.size(); ++axis) {
    const std::int64_t own = launch.work_group[axis];
    for (const std::int64_t size : {own / 2, launch.group_threads() <= 512 ? 2 * own : 0}) {
      if (size == 0) continue;
      auto& [shape, groups] = probes.emplace_back(launch.work_group, launch.groups());
      shape[axis] = size;
      groups[axis] = ceil_div(launch.global_size[axis], size);
    }
  }
  return probes;
}

void clear_grid(Json& config) {
  for (const char* key : {"global_size", "groups", "parameters", "constraints", "baseline"}) config.erase(key);
}

// OpenCL 1.2 wants a shape that divides the grid, and a kernel need not test its index.
void require_whole_groups(Json& config, const capture::RecordedLaunch& launch) {
  std::int64_t even_part = 1;
  for (std::size_t axis = 0; axis < launch.global_size.size(); ++axis) {
    const std::int64_t size = launch.global_size[axis];
    config["constraints"].push_back(fmt::format("{} % WG_{} == 0", size, "XYZ"[axis]));
    even_part *= std::min<std::int64_t>(size & -size, 1024);
  }
  // Then none of the usual shapes does.
  if (even_part < 64)
    config["work_group"] = fmt::format("[x for x in range(1, 1025) if {} % x == 0]", launch.global_size.front());
}

}  // namespace

void set_grid(Json& config, const capture::RecordedLaunch& launch, GridRule rule) {
  clear_grid(config);
  config["work_group"] = "auto";
  if (!launch.work_group.empty()) config["baseline"]["work_group"] = launch.work_group;
  if (rule == GridRule::same_threads) {
    config["global_size"] = launch.global_size;
    if (backend_named(launch.backend).wants_whole_groups) require_whole_groups(config, launch);
  } else if (rule == GridRule::tied) {
    config["global_size"] = launch.global_size;
    config["work_group"] = Json::array({launch.work_group});
  } else if (rule == GridRule::same_groups) {
    config["groups"] = launch.groups();
  } else {
    // In threads, since their best number hardly depends on the shape.
    config["parameters"]["GRID_THREADS"] = {launch.global_size.front(),
                                            "[device.units * 1024 * n for n in [1, 2, 4, 16]]"};
    config["global_size"] = "GRID_THREADS";
  }
}

void set_probes(Json& config, const capture::RecordedLaunch& launch) {
  const auto probes = probe_launches(launch);
  Json shape;
  clear_grid(config);
  for (std::size_t axis = 0; axis < launch.work_group.size(); ++axis) {
    Sizes sizes;
    Sizes counts;
    for (const auto& [work_group, groups] : probes) {
      sizes.push_back(work_group[axis]);
      counts.push_back(groups[axis]);
    }
    shape.push_back(fmt::format("{}[PROBE]", sizes));
    config["groups"].push_back(fmt::format("{}[PROBE]", counts));
  }
  config["parameters"]["PROBE"] = fmt::format("range({})", probes.size());
  config["kernel"]["macros"] = Json::array();
  config["work_group"] = Json::array({shape});
}

GridRule rule_shown_by(const capture::RecordedLaunch& launch, const std::vector<const Row*>& probes,
                       const std::function<bool()>& reads_grid_size) {
  const auto works = [](const Row* row) { return row->status == Status::ok; };
  if (works(probes.at(other_group_count)) && launch.work_group.size() == 1 && reads_grid_size())
    return GridRule::any_size;
  const auto others = std::span(probes).subspan(first_other_shape);
  const bool narrower_groups_do = launch.work_group.front() > 1 && works(probes.at(fewer_threads));
  const auto has_same_height = [&](const Row* row) { return row->work_group[0] != launch.work_group.front(); };
  const auto breaks = [&](const Row* row) {
    return has_same_height(row) && !works(row) && row->status != Status::skipped;
  };
  if (narrower_groups_do && std::ranges::any_of(others, breaks)) return GridRule::same_groups;
  // Half of an odd width does not divide the grid.
  const bool is_telling = launch.work_group.front() % 2 == 0 || !backend_named(launch.backend).wants_whole_groups;
  return is_telling && std::ranges::none_of(others, works) ? GridRule::tied : GridRule::same_threads;
}

}  // namespace warpsweep
