#pragma once

#include "plan/tolerance.h"
#include "worker/guarded_buffer.h"
#include "worker/overlap.h"

namespace warpsweep {

struct Mismatch {
  std::string text;
  bool is_unwritten = false;
  bool is_nan = false;
};

// A copy of one output, for others to be held against: on the device, or folded on the host where it has `reduce`.
class KeptOutput {
 public:
  KeptOutput(SupportKernels& support, GuardedBuffer& output, const Plan& plan);

  const std::string& name() const { return description_.name; }
  std::optional<Mismatch> compare(GuardedBuffer& output, const Plan& plan, int poison_round) const;

 private:
  std::optional<Mismatch> compare_folded(GuardedBuffer& output, const Plan& plan, int poison_round) const;

  SupportKernels& support_;
  Buffer description_;
  std::unique_ptr<Memory> memory_;
  OutputExtent extent_;
  std::vector<long double> folded_;
  FoldFacts fold_facts_;
  double typical_ = 0;
};

// The first NaN in the output, be it poison or computed.
std::optional<Mismatch> find_nan(SupportKernels& support, GuardedBuffer& output, int poison_round);

}  // namespace warpsweep
