#pragma once

#include "study/config/json_node.h"
#include "study/model/recipe.h"

namespace warpsweep {

// Of a config that has the key "program". Refuses the keys that describe a kernel.
ProgramSpec read_program(const JsonNode& config);

}  // namespace warpsweep
