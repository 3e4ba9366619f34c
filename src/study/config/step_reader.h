#pragma once

#include "study/config/json_node.h"
#include "study/model/recipe.h"

namespace warpsweep {

// `defaults` with the grid and shared memory that the node gives.
LaunchSpec read_launch_size(const JsonNode& node, LaunchSpec defaults);

// The node's `steps`, or else its one launch. What a step leaves out comes from `defaults`.
std::vector<StepSpec> read_steps(const JsonNode& node, const LaunchSpec& defaults,
                                 const std::vector<ArgumentSpec>& arguments);

}  // namespace warpsweep
