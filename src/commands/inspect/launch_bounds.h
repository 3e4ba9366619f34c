#pragma once

#include "occupancy/exploration.h"

namespace warpsweep {

// A query for the model, which knows the architecture's limits but not those that a kernel sets itself.
struct BoundedQuery : occupancy::Query {
  std::string refusal;  // Why the kernel rules this shape out; empty where it does not.
};

// A shape that its kernel rules out gets 0 groups and a message.
occupancy::Exploration explore_within_bounds(const std::vector<BoundedQuery>& queries);

}  // namespace warpsweep
