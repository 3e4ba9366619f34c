#pragma once

#include <string>
#include <vector>

#include "report/dispatch_rules.h"
#include "results/dispatch.h"

namespace warpsweep {

struct DispatchHeader {
  std::string text;
  std::vector<std::string> warnings;
};

// A header for C and C++, with a lookup function for each study.
DispatchHeader dispatch_header(const std::vector<Dispatch>& studies, const DispatchRules& rules, double allowed_loss);

}  // namespace warpsweep
