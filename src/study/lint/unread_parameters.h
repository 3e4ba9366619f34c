#pragma once

#include "study/model/recipe.h"

namespace warpsweep {

// A warning for each parameter that neither an expression nor the kernel's code reads, if it is swept or looks
// misspelt.
std::vector<std::string> unread_parameter_warnings(const Recipe& recipe);

}  // namespace warpsweep
