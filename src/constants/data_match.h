// Looks at files of data whose type is not known for sure.
#pragma once

#include <filesystem>
#include <set>

#include "judge/judge.h"
#include "plan/element_type.h"

namespace warpsweep::constants {

// Whether a wrong build would be unlikely to give the same.
bool is_telling(const std::filesystem::path& data);

struct DataMatch {
  Tally tally;
  double largest_gap = 0;  // As a share of the value, or of the usual value if that is larger.
  double roundings = 0;    // The same, as a multiple of what rounding may do.
};

// The wider of the two counts.
struct Margin {
  double roundings = 1;
  double rtol = 0;
};

// For two files of one size that are not equal. They are taken for one of `floats` if the expected values look like
// that type.
DataMatch match_data(const std::filesystem::path& actual, const std::filesystem::path& expected,
                     const std::set<Scalar>& floats, Margin margin);

}  // namespace warpsweep::constants
