#pragma once

#include "study/model/recipe.h"

namespace warpsweep {

// Throws a LocatedError where `memory`, `device.backend` or `device.vendor` is compared with a word that it never
// equals. The recipe's `let`s must not depend on themselves.
void check_compared_words(const Recipe& recipe, const Expression& expression);

}  // namespace warpsweep
