#include "commands/tune/grid_rule.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "backends/table.h"

namespace warpsweep {
namespace {

using Json = nlohmann::ordered_json;

enum Probe : std::uint8_t { own_launch, other_group_count, fewer_threads, other_shape };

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
  const std::int64_t width = launch.work_group.front();
  const std::int64_t count = launch.groups().front();
  const std::int64_t half_width = ceil_div(width, 2);
  const std::int64_t other_width = launch.group_threads() <= 512 ? 2 * width : half_width;
  const std::array widths{width, width, half_width, other_width};
  const std::array counts{count, count > 1 ? ceil_div(count, 4) : 4, count, ceil_div(count * width, other_width)};
  const auto with_first = [](Json sizes, const auto& firsts) {
    sizes[0] = fmt::format("[{}][PROBE]", fmt::join(firsts, ", "));
    return sizes;
  };
  clear_grid(config);
  config["parameters"]["PROBE"] = "range(4)";
  config["kernel"]["macros"] = Json::array();
  config["work_group"] = Json::array({with_first(launch.work_group, widths)});
  config["groups"] = with_first(launch.groups(), counts);
}

GridRule rule_shown_by(const std::vector<const Row*>& probes, const std::function<bool()>& reads_grid_size) {
  const auto status_of = [&](Probe probe) { return probes.at(probe)->status; };
  const Row& own = *probes.at(own_launch);
  const bool is_flat = own.work_group.dimensions() == 1 && own.groups.value_or(Shape{}).dimensions() == 1;
  if (status_of(other_group_count) == Status::ok && is_flat && reads_grid_size()) return GridRule::any_size;
  const bool needs_its_groups = status_of(other_shape) != Status::ok && status_of(other_shape) != Status::skipped;
  const bool was_narrower = probes.at(fewer_threads)->work_group != own.work_group;
  return needs_its_groups && was_narrower && status_of(fewer_threads) == Status::ok ? GridRule::same_groups
                                                                                    : GridRule::same_threads;
}

}  // namespace warpsweep
