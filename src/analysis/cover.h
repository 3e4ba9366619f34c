#pragma once

#include <cstddef>
#include <vector>

namespace warpsweep {

// The fewest sets that together hold every item, as indexes. `sets[s][i]` says whether set s holds item i, and some set
// holds each. Among equally few, earlier sets are preferred. On a very hard input there may be a few too many.
std::vector<std::size_t> smallest_cover(const std::vector<std::vector<bool>>& sets);

}  // namespace warpsweep
