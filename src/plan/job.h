#pragma once

#include <atomic>
#include <memory>

#include "plan/measurement.h"
#include "plan/plan.h"
#include "plan/program.h"
#include "plan/whole_program.h"

namespace warpsweep {

// A plan that is compiled and bound to its kernels.
struct Job {
  PlanId id = 0;
  Plan plan;
  std::shared_ptr<const CompiledProgram> program;  // Null where nothing is launched.
  std::optional<ProgramRun> run;  // In place of the plan's steps. The binary is then the path of its folder.
};

inline PlanId new_plan_id() {
  static std::atomic<PlanId> last = 0;
  return ++last;
}

}  // namespace warpsweep
