#pragma once

#include <map>

#include "plan/measurement.h"
#include "worker/comparing.h"

namespace warpsweep {

// Runs plans on poisoned outputs between guard zones, and holds the results against those kept from other plans.
// What is wrong whatever the others computed, such as an access out of bounds, throws a RowFailure.
class Verifier {
 public:
  Verifier(SupportKernels& support, PhaseListener announce) : support_(support), announce_(std::move(announce)) {}

  // Runs the plan once and keeps its outputs under its id.
  void keep(PlanId id, const Runnable& runnable);
  // Runs the plan twice, or more where in doubt. Outputs that match none of `against` are kept under its own id.
  Agreement check(PlanId id, const Runnable& runnable, const std::vector<PlanId>& against);
  // Runs the plan once, for a study that turns verification off: only writes to the guard zones count.
  void run_unchecked(PlanRunner& runner) { run_poisoned(runner, Pattern::first); }

  void forget(PlanId id) { kept_.erase(id); }
  void clear() { kept_.clear(); }

 private:
  std::optional<std::string> run_poisoned(PlanRunner& runner, Pattern pattern);
  RunResult run(const Runnable& runnable, Pattern pattern);
  void examine(RunResult& result);
  const std::string& stray_read_of(RunResult& result);
  Likeness compare(RunResult& actual, RunResult& expected);
  void hold_against_fills(RunResult& files, const Runnable& matching);
  Doubt check_another_run(RunResult& first, RunResult& expected, Pattern pattern);
  Doubt check_other_runs(RunResult& first, RunResult& expected);
  std::optional<Doubt> doubt_in_match(const Likeness& likeness, RunResult& own, RunResult& expected);

  SupportKernels& support_;
  PhaseListener announce_;
  std::map<PlanId, RunResult> kept_;
};

}  // namespace warpsweep
