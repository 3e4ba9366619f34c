#pragma once

#include "study/config/json_node.h"
#include "study/model/recipe.h"

namespace warpsweep {

// Checks the keys that say how to build, launch and check, and loads the kernel files. Throws a LocatedError.
Recipe read_recipe(const JsonNode& config, const std::string& name, const Folder& folder);

}  // namespace warpsweep
