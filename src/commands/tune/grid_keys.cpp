#include "commands/tune/grid_keys.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace warpsweep {
namespace {

using Json = nlohmann::ordered_json;

Json sizes_in(const capture::Geometry& launch, const std::optional<capture::Sizes>& sizes) {
  const capture::Sizes all = sizes.value_or(capture::Sizes{1, 1, 1});
  return std::vector(all.begin(), all.begin() + launch.dimensions);
}

}  // namespace

Json grid_keys_for(const capture::Geometry& own, const Freedom& freedom, bool varies_threads) {
  Json keys{{"work_group", Json::array()},
            {"baseline", {{"work_group", sizes_in(own, own.work_group)}}},
            {"global_size", sizes_in(own, own.threads)}};
  for (const capture::Sizes& shape : freedom.shapes) keys["work_group"].push_back(sizes_in(own, shape));
  if (freedom.has_usual_shapes) keys["work_group"] = "auto";
  for (std::size_t axis = 0; std::cmp_less(axis, own.dimensions); ++axis) {
    if (freedom.rule.axes.at(axis) == capture::AxisRule::same_groups)
      keys["global_size"][axis] = fmt::format("{} * WG_{}", own.groups().value_or(own.threads).at(axis), "XYZ"[axis]);
    if (freedom.divisors.at(axis) > 0)
      keys["constraints"].push_back(fmt::format("{} % WG_{} == 0", freedom.divisors.at(axis), "XYZ"[axis]));
  }
  if (!varies_threads) return keys;
  // In threads, since their best number hardly depends on the shape.
  keys["parameters"][grid_threads_parameter] = {own.threads[0], "[device.units * 1024 * n for n in [1, 2, 4, 16]]"};
  keys["global_size"] = grid_threads_parameter;
  if (!freedom.rule.may_lose_threads)
    keys["constraints"].push_back(fmt::format("{} >= {}", grid_threads_parameter, own.threads[0]));
  return keys;
}

Json grid_keys_for(const capture::Geometry& launch) {
  return {{"work_group", Json::array({sizes_in(launch, launch.work_group)})},
          {"global_size", sizes_in(launch, launch.threads)}};
}

}  // namespace warpsweep
