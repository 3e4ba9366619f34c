#pragma once

#include <string>
#include <vector>

#include "study/model/study.h"

namespace warpsweep {

// Axes as the command line gives them. Each entry may hold several values, with commas between.
struct Overrides {
  std::vector<std::string> work_groups;
  std::vector<std::string> memory;
  std::vector<std::string> sets;  // NAME=V1,V2
  std::optional<Cache> cache;

  bool has_auto_shapes() const;
};

// Each override goes to the studies that have its axis; one that reaches none is an InputError.
void apply_overrides(std::vector<Study>& studies, const Overrides& overrides);

// The values that NAME=V1,V2 entries give each name. Throws InputError.
std::map<std::string, std::vector<std::string>> axis_values_of(const std::vector<std::string>& sets);

// Splits at the commas outside brackets, so that "min(a, b),4" is two values.
std::vector<std::string> comma_separated(const std::vector<std::string>& lists);

}  // namespace warpsweep
