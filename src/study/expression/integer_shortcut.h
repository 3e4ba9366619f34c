#pragma once

#include "study/expression/scope.h"

namespace warpsweep {

// Whether a condition on plain integers holds, without making any Value: constraints run millions of times.
// None where it meets anything else or would fail; the full evaluation then decides.
std::optional<bool> holds_on_integers(const Scope::Bound& condition);

}  // namespace warpsweep
