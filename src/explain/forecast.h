// What the cure of a bound would gain.
#pragma once

#include <set>

#include "explain/floors.h"

namespace warpsweep {

// With the cause gone, and those that its cure lightens too, so that the next floor takes over.
std::optional<double> speedup_at_most(const Floor& floor, const Evidence& evidence, std::set<Cause> lightened);

// Of a cure that removes the cause, and has costs of its own.
double speedup_expected(Cause cause, double at_most, const Evidence& evidence);

// If that part worked at its ceiling.
double speedup_at_the_ceiling(const Floor& floor, const Evidence& evidence);

}  // namespace warpsweep
