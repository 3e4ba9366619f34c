#pragma once

#include "study/config/json_node.h"
#include "study/model/recipe.h"

namespace warpsweep {

std::vector<ArgumentSpec> read_arguments(const std::vector<JsonNode>& nodes);

}  // namespace warpsweep
