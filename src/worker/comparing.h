#pragma once

#include <string>

#include "judge/judge.h"
#include "worker/run_result.h"

namespace warpsweep {

// The judgement on all of a plan's outputs, in words.
struct Likeness {
  enum class Fault { none, value, not_finite, unwritten, race };

  Fault fault = Fault::none;
  std::string mismatch;
  Doubt doubt;

  bool is_wrong() const { return fault != Fault::none; }
  static Likeness wrong(std::string mismatch) { return {Fault::value, std::move(mismatch)}; }
};

// Where that takes more runs, both results are detached.
Likeness compare_results(SupportKernels& support, RunResult& actual, RunResult& expected,
                         const PhaseListener& announce);

}  // namespace warpsweep
