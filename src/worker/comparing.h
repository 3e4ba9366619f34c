#pragma once

#include "worker/run_result.h"

namespace warpsweep {

constexpr const char* varies = "the result varies between launches: ";

struct Likeness {
  std::string mismatch;  // Empty where they match.
  bool is_unwritten = false;
  std::string doubt;  // Why the match proves little.
};

// Equal and nearly equal outputs match at once. For others it measures the rounding noise of both plans, for as long
// as that may explain the difference. `actual` is then detached.
Likeness compare_results(SupportKernels& support, RunResult& actual, RunResult& expected,
                         const PhaseListener& announce);

}  // namespace warpsweep
