#pragma once

#include <map>
#include <set>

#include "plan/measurement.h"
#include "worker/kept_output.h"
#include "worker/plan_runner.h"

namespace warpsweep {

// Runs plans on poisoned outputs, and holds the results against outputs kept from other plans.
// What is wrong whatever the others computed, such as NaN or a write out of bounds, throws a RowFailure.
class Verifier {
 public:
  Verifier(SupportKernels& support, PhaseListener announce) : support_(support), announce_(std::move(announce)) {}

  // Runs the plan once and keeps its outputs under its id.
  void keep(PlanId id, PlanRunner& runner);

  // Runs the plan twice. Outputs that match none of `against` are kept under its own id.
  Agreement check(PlanId id, PlanRunner& runner, const std::vector<PlanId>& against);

  // Runs the plan once, for a study that turns verification off: only the guard zones count.
  void run_unchecked(PlanRunner& runner);

  void forget(PlanId id) { kept_.erase(id); }
  void clear() { kept_.clear(); }

 private:
  std::optional<std::string> run_poisoned(PlanRunner& runner, int round);
  void run_and_check_inputs(PlanRunner& runner, int round);
  std::set<std::string> poisoned_partials(PlanRunner& runner, int round);
  void keep_outputs(PlanId id, PlanRunner& runner);
  std::optional<Mismatch> compare(PlanRunner& runner, PlanId with, int round);

  SupportKernels& support_;
  PhaseListener announce_;
  std::map<PlanId, std::vector<KeptOutput>> kept_;
};

}  // namespace warpsweep
