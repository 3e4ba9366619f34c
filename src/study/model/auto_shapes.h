#pragma once

#include <vector>

#include "base/shape.h"

namespace warpsweep {

// What `work_group: "auto"` chooses from: flat, square and tall shapes of 32 to 1024 threads.
std::vector<Shape> auto_shapes(std::size_t grid_dimensions);

// Whether it is among the few that are tried first.
bool is_coarse(const Shape& shape, std::size_t grid_dimensions);

// One size is doubled or halved, or one is doubled and another halved.
bool are_neighbours(const Shape& a, const Shape& b);

}  // namespace warpsweep
