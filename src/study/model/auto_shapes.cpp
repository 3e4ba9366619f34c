#include "study/model/auto_shapes.h"

#include <algorithm>
#include <bit>

namespace warpsweep {

std::vector<Shape> auto_shapes(std::size_t grid_dimensions) {
  constexpr std::int64_t deepest = 64;  // No NVIDIA card allows more.
  if (grid_dimensions == 0) return {Shape{}};
  std::vector<Shape> shapes;
  for (std::int64_t threads = 32; threads <= 1024; threads *= 2) {
    if (grid_dimensions == 1 && threads >= 128) shapes.push_back({{threads * 3 / 4, 1, 1}});
    for (std::int64_t z = 1; z <= (grid_dimensions > 2 ? std::min(threads, deepest) : 1); z *= 2) {
      for (std::int64_t y = 1; y <= (grid_dimensions > 1 ? threads / z : 1); y *= 2)
        shapes.push_back({{threads / y / z, y, z}});
    }
  }
  return shapes;
}

bool is_coarse(const Shape& shape, std::size_t grid_dimensions) {
  if (grid_dimensions <= 1 || shape == Shape{{32, 4, 1}} || shape == Shape{{32, 8, 1}}) return true;
  const auto is_power_of_four = [](std::int64_t size) {
    return std::countr_zero(static_cast<std::uint64_t>(size)) % 2 == 0;
  };
  return std::ranges::all_of(shape.sizes, is_power_of_four) && (grid_dimensions == 2 || shape.total() == 256);
}

bool are_neighbours(const Shape& a, const Shape& b) {
  int doubled = 0;
  int halved = 0;
  for (std::size_t axis = 0; axis < a.sizes.size(); ++axis) {
    if (b[axis] == 2 * a[axis]) {
      ++doubled;
    } else if (a[axis] == 2 * b[axis]) {
      ++halved;
    } else if (a[axis] != b[axis]) {
      return false;
    }
  }
  return std::max(doubled, halved) == 1;
}

}  // namespace warpsweep
