#pragma once

#include "plan/plan.h"
#include "worker/support_kernels.h"

namespace warpsweep {

// An output's values, and the launches that had a hand in them.
struct OutputExtent {
  Region region;
  std::int64_t lanes = 1;
  std::optional<Shape> required;           // Of a reference: the width and height that every variant must give.
  std::int64_t group_threads = 1;          // Of the largest group.
  std::int64_t fewest_groups = INT64_MAX;  // Along any axis of a grid.
};

OutputExtent extent_of(const Region& region, const Buffer& buffer, const Plan& plan);

// The values that two outputs both have, each in its own memory, under one numbering.
struct Overlap {
  Region actual;
  Region expected;
  std::int64_t whole_row_scalars = 1;
  std::int64_t whole_expected_row_scalars = actual.row_scalars;

  std::int64_t index_in_actual(std::int64_t index) const;
};

// None where one lacks values of the other, which would let it win by doing less. Against a reference, extra values are
// left out. Between variants, so are those that rounding a size up to whole groups may have added.
std::optional<Overlap> overlap_of(const OutputExtent& actual, const OutputExtent& expected);

}  // namespace warpsweep
