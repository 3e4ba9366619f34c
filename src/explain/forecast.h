// What the cure of a bound would gain.
#pragma once

#include "explain/floors.h"

namespace warpsweep {

// With the cause gone, and those that its cure lightens too, so that the next floor takes over.
std::optional<double> speedup_at_most(const Floor& floor, const Evidence& evidence, std::string_view lightened_causes);

// None where the cure is to do less of needed work, or to split it up, since nothing tells how far that can go.
std::optional<double> speedup_expected(const Floor& floor, std::optional<double> at_most);

// If that part worked at its ceiling.
double speedup_at_the_ceiling(const Floor& floor, const Evidence& evidence);

}  // namespace warpsweep
