#include "constants/levers.h"

#include <algorithm>

#include "base/text.h"
#include "capture/words.h"
#include "constants/name_uses.h"

namespace warpsweep::constants {
namespace {

constexpr std::size_t most_levers = 8;
constexpr std::size_t most_places = 8;  // Of one constant. A tree of many programs may have its name in each.

// The signs that a constant is a lever. The first, or any two of the others, are enough.
constexpr int in_launch_points = 4;
constexpr int in_kernel_points = 2;
constexpr int equals_shape_points = 2;
constexpr int step_points = 2;
constexpr int name_points = 2;
constexpr int least_points = 4;

int points_for_name(const std::string& name) {
  const std::string lower = lowercase(name);
  if (capture::holds_any(lower, {"block", "tile", "thread", "group", "local", "wg", "lws", "unroll", "per_", "coars",
                                 "vec", "chunk", "warp", "grid", "tpb", "wpt", "blk"}))
    return name_points;
  return capture::holds_any(lower, {"iter", "repeat", "reps", "step", "seed", "sample"}) ? -name_points : 0;
}

bool equals_a_shape(std::int64_t value, const KernelUse& kernel) {
  return value > 1 && std::ranges::any_of(kernel.geometries, [&](const capture::Geometry& launch) {
           const capture::Sizes shape = launch.work_group.value_or(capture::Sizes{});
           return std::ranges::count(shape, value) > 0 || capture::product_of(shape) == value;
         });
}

std::ptrdiff_t common_depth(const std::filesystem::path& a, const std::filesystem::path& b) {
  return std::distance(a.begin(), std::ranges::mismatch(a, b).in1);
}

}  // namespace

std::vector<Lever> find_levers(std::span<const SourceFile> files, const KernelUses& kernels,
                               const std::set<std::string>& costly) {
  std::vector<Words> words;
  std::ranges::transform(files, std::back_inserter(words), words_of);
  const NameUses uses(words);
  const std::vector<Constant> constants = find_constants(files, words);

  std::vector<int> points(constants.size());
  std::vector<std::ptrdiff_t> nearness(files.size());  // To a costly kernel's file.
  for (const std::string& name : costly) {
    const Names in_launch = uses.in_launch_of(name);
    const Names in_kernel = uses.in_kernel(name);
    Names steps = uses.strides_of(name);
    steps.merge(uses.index_factors_of(name));
    for (std::size_t i = 0; i < constants.size(); ++i) {
      const auto& [shown, token, value, places] = constants[i];
      points[i] = std::max(points[i], in_launch_points * int{in_launch.contains(token)} +
                                          in_kernel_points * int{in_kernel.contains(token)} +
                                          step_points * int{steps.contains(token)} + points_for_name(shown) +
                                          equals_shape_points * int{equals_a_shape(value, kernels.at(name))});
    }
    for (const std::size_t own : uses.files_with(name)) {
      for (std::size_t i = 0; i < files.size(); ++i)
        nearness[i] = std::max(nearness[i], common_depth(files[own].path, files[i].path));
    }
  }

  std::multimap<std::pair<int, std::ptrdiff_t>, Constant, std::greater<>> ranked;
  for (std::size_t i = 0; i < constants.size(); ++i) {
    if (points[i] < least_points) continue;
    Constant constant = constants[i];
    std::ranges::stable_sort(constant.places, std::greater{}, [&](const Place& place) { return nearness[place.file]; });
    constant.places.resize(std::min(constant.places.size(), most_places));
    ranked.emplace(std::pair(points[i], nearness[constant.places.front().file]), constant);
  }

  std::vector<Lever> levers;
  for (const auto& [rank, constant] : ranked) {
    if (levers.size() < most_levers) levers.push_back({constant, {}});
  }
  Names launched;
  for (const auto& [name, kernel] : kernels) launched.insert(name);
  const Names array_sizes = uses.in_array_sizes_outside(launched);
  for (Lever& lever : levers) lever.sizes_an_array = array_sizes.contains(lever.constant.token);
  for (const auto& [name, kernel] : kernels) {
    const Names strides = uses.strides_of(name);
    const Names factors = uses.index_factors_of(name);
    for (Lever& lever : levers) {
      lever.multiplies_an_index |= factors.contains(lever.constant.token);
      if (strides.contains(lever.constant.token)) lever.striding_kernels.insert(name);
    }
  }
  return levers;
}

}  // namespace warpsweep::constants
