#pragma once

#include "study/model/recipe.h"

namespace warpsweep {

// Throws a LocatedError for a name that is unknown, declared twice or compared with a word that it never equals,
// and for `let`s that depend on themselves.
void check_names(const Recipe& recipe);

void check_lets(const Recipe& recipe);  // Only the last of those.

}  // namespace warpsweep
