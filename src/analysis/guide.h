#pragma once

#include <map>
#include <optional>

#include "analysis/forest.h"

namespace warpsweep {

// Small cohorts let the model learn sooner; this many still keep the compilers busy.
constexpr std::size_t guided_cohort_size = 16;

// The next `count` points to measure: the first ones in their given order, and after those the ones that a model of
// the times so far expects to be fastest, or is least sure of. `times_us` has no value for a point that failed.
std::vector<std::size_t> guide_search(const std::vector<Features>& points,
                                      const std::map<std::size_t, std::optional<double>>& times_us, std::size_t count,
                                      std::uint64_t seed);

}  // namespace warpsweep
