#pragma once

#include "study/resolve/variant_space.h"

namespace warpsweep {

struct SampleSize {
  std::size_t needed = 0;  // Of each problem, if it has that many.
  std::size_t wanted = 0;  // More than that, where they are quick to find and the limit on variants leaves room.
};

// Whether listing the space would only fail, after a long walk. An estimate, and the same in every run.
bool is_far_too_large(const Recipe& recipe, const DeviceInfo& device);

// Like `visit_variants`, but it may repeat variants, and turns to a sample in a space that is far too large.
void visit_some_variants(const Recipe& recipe, const DeviceInfo& device,
                         const std::function<bool(const Variant&)>& visit);

// For a space too large to list: distinct variants of each problem, drawn by the seed. A small problem gives all of
// its own. The time does not depend on the size of the space. Throws InputError.
std::vector<std::vector<Variant>> sample_by_problem(const Recipe& recipe, const DeviceInfo& device, SampleSize size,
                                                    std::uint64_t seed);

}  // namespace warpsweep
