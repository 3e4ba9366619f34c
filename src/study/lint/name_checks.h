#pragma once

#include "study/model/study.h"

namespace warpsweep {

// Throws a LocatedError for a name that is unknown, declared twice or compared with a word that it never equals,
// and for `let`s that depend on themselves.
void check_names(const Study& study);

void check_lets(const Study& study);  // Only the last of those.

}  // namespace warpsweep
