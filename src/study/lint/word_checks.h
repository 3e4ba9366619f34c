#pragma once

#include "study/model/study.h"

namespace warpsweep {

// Throws a LocatedError where `memory`, `device.backend` or `device.vendor` is compared with a word that it never
// equals. The study's `let`s must not depend on themselves.
void check_compared_words(const Study& study, const Expression& expression);

}  // namespace warpsweep
