#pragma once

#include "study/model/recipe.h"

namespace warpsweep {

// Why the memory axis would time the same code under two names; nothing where it would not.
std::optional<std::string> memory_axis_flaw(const Recipe& recipe, const std::vector<Space>& memory);

}  // namespace warpsweep
