#include "commands/tune/grid_rule.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <span>
#include <utility>

#include "backends/table.h"
#include "study/model/auto_shapes.h"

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

// Up to 40, spread evenly over those of at least a warp.
std::vector<Sizes> shapes_that_divide(const Sizes& grid) {
  constexpr std::size_t most_shapes = 40;
  std::multimap<std::int64_t, Sizes> by_threads{{1, {}}};
  for (const std::int64_t size : grid) {
    for (const auto& [threads, shape] : std::exchange(by_threads, {})) {
      for (std::int64_t side = 1; side * threads <= 1024; ++side) {
        if (size % side == 0) by_threads.emplace(side * threads, shape)->second.push_back(side);
      }
    }
  }
  if (by_threads.rbegin()->first >= 128) by_threads.erase(by_threads.begin(), by_threads.lower_bound(32));
  std::vector<Sizes> shapes;
  for (std::size_t i = 0; const auto& [threads, shape] : by_threads) {
    if (i++ * most_shapes >= shapes.size() * by_threads.size()) shapes.push_back(shape);
  }
  return shapes;
}

// OpenCL 1.2 wants a shape that divides the grid, and a kernel need not test its index.
void require_whole_groups(Json& config, const Sizes& grid) {
  std::vector<Shape> usual = auto_shapes(grid.size());
  for (std::size_t axis = 0; axis < grid.size(); ++axis) {
    config["constraints"].push_back(fmt::format("{} % WG_{} == 0", grid[axis], "XYZ"[axis]));
    std::erase_if(usual,
                  [&](const Shape& shape) { return !is_coarse(shape, grid.size()) || grid[axis] % shape[axis] != 0; });
  }
  constexpr std::size_t enough = 4;
  if (usual.size() < enough) config["work_group"] = shapes_that_divide(grid);
}

}  // namespace

void set_grid(Json& config, const capture::RecordedLaunch& launch, GridRule rule) {
  clear_grid(config);
  config["work_group"] = "auto";
  if (!launch.work_group.empty()) config["baseline"]["work_group"] = launch.work_group;
  if (rule == GridRule::same_threads) {
    config["global_size"] = launch.global_size;
    if (backend_named(launch.backend).wants_whole_groups) require_whole_groups(config, launch.global_size);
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
  const auto has_other_width = [&](const Row* row) { return row->work_group[0] != launch.work_group.front(); };
  const auto breaks = [&](const Row* row) {
    return has_other_width(row) && !works(row) && row->status != Status::skipped;
  };
  if (narrower_groups_do && std::ranges::any_of(others, breaks)) return GridRule::same_groups;
  // Half of an odd width does not divide the grid.
  const bool is_telling = launch.work_group.front() % 2 == 0 || !backend_named(launch.backend).wants_whole_groups;
  return is_telling && std::ranges::none_of(others, works) ? GridRule::tied : GridRule::same_threads;
}

}  // namespace warpsweep
