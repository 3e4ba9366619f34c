#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "report/c_condition.h"
#include "results/results.h"
#include "study/model/study.h"

namespace warpsweep {

// What the configs in some results demand of a variant. Where a study has several configs, it must meet them all.
class DispatchRules {
 public:
  explicit DispatchRules(const std::vector<Results>& results);  // Throws InputError.

  // A baseline is measured even where it breaks a constraint.
  bool allow(const Row& row, const DeviceInfo* device) const;

  // As `c_condition`, for the variant of `row` at any problem. `axes` are those of the problem that have a value.
  std::optional<std::string> in_c(const Row& row, const DeviceInfo* device, const NamedValues& axes,
                                  const std::map<std::string, CNumber>& unknowns) const;

 private:
  std::vector<const Recipe*> rules_of(const Row& row) const;

  std::map<std::string, std::map<std::string, Study>> studies_;  // By name, and then by config.
};

}  // namespace warpsweep
