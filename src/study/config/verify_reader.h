#pragma once

#include "study/config/json_node.h"
#include "study/model/recipe.h"

namespace warpsweep {

// The config's `verify`. A reference kernel takes what it leaves out from `launch`.
VerifySpec read_verify(const JsonNode& config, const Recipe& recipe, LaunchSpec launch);

}  // namespace warpsweep
