#pragma once

#include <optional>

#include "judge/judge.h"
#include "worker/overlap.h"
#include "worker/run_result.h"

namespace warpsweep {

// One output of a plan beside the one that it should equal. Counts on the device what the judge asks about.
class OutputPair {
 public:
  struct Side {
    RunResult& result;
    Output& output;
  };

  OutputPair(SupportKernels& support, Side actual, Side expected, const PhaseListener& announce)
      : support_(support), actual_(actual), expected_(expected), announce_(announce) {}

  // Measures the noise only where the judgement depends on it. Both results are then detached.
  Tally tally();
  // The values that are most surely wrong, after `tally`.
  const Difference& worst() const { return worst_; }
  bool is_near() const;  // So that a tolerance may be meant.
  Overlap overlap() const { return overlap_of(actual_.output.extent(), expected_.output.extent()).value_or(Overlap{}); }

 private:
  Difference difference(const Criteria& how) const {
    return support_.compare(overlap().actual, overlap().expected, how);
  }
  Criteria plainly() const;
  Criteria within_one_step() const;
  bool has_references_noise() const;
  Criteria by_references_noise() const;
  Criteria by_both_noises() const;
  void find_cancellation();
  Difference beyond_references_noise();
  bool hides_other_inputs() const;
  bool rounds_on_the_way(std::int64_t unequal) const;
  NoiseTally tally_noise(const Tally& plain);
  void add_own_noise(NoiseTally& tally);

  SupportKernels& support_;
  Side actual_;
  Side expected_;
  const PhaseListener& announce_;
  double cancellation_ = 0;
  Difference worst_;
};

}  // namespace warpsweep
