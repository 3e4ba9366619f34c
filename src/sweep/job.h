#pragma once

#include <memory>

#include "plan/measurement.h"
#include "process/compile_pool.h"
#include "study/resolve/resolver.h"

namespace warpsweep {

// A plan that is compiled and bound to its kernels.
struct Job {
  PlanId id = 0;
  Plan plan;
  std::shared_ptr<const CompiledProgram> program;  // Null where nothing is launched.
};

PlanId new_plan_id();

// Waits for the compile. Throws RowFailure where the variant cannot run.
Job make_job(const ResolvedVariant& resolved, const DeviceInfo& device, CompilePool& compiler);

// Starts the compile, if the variant will need one.
void prefetch_job(const ResolvedVariant& resolved, const DeviceInfo& device, CompilePool& compiler);

bool can_run(const ResolvedVariant& resolved, const DeviceInfo& device);

}  // namespace warpsweep
