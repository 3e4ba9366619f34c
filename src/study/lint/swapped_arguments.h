#pragma once

#include "study/model/recipe.h"

namespace warpsweep {

// A warning for each two arguments of a launch that bear the names of each other's parameters. The names come from
// the source's text, since not every compiler tells them.
std::vector<std::string> swapped_argument_warnings(const Recipe& recipe, const Plan& plan, const std::string& backend);

}  // namespace warpsweep
