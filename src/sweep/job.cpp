#include "sweep/job.h"

#include <atomic>

#include "sweep/binding.h"
#include "sweep/fit.h"

namespace warpsweep {
namespace {

void require_runnable(const ResolvedVariant& resolved, const DeviceInfo& device) {
  if (resolved.skip_reason) throw RowFailure(Status::skipped, *resolved.skip_reason);
  check_fit(resolved.plan, device);
}

}  // namespace

Job make_job(const ResolvedVariant& resolved, const DeviceInfo& device, Compiler& compiler) {
  require_runnable(resolved, device);
  Job job{.id = new_plan_id(), .plan = resolved.plan, .run = resolved.run};
  if (resolved.program) {
    job.program = compiler.get(*resolved.program);
    if (resolved.kernel_places_buffers) {
      place_buffers_as_declared(job.plan, *job.program);
      check_fit(job.plan, device);
    }
    bind_to_kernels(job.plan, *job.program, device);
  }
  return job;
}

bool can_run(const ResolvedVariant& resolved, const DeviceInfo& device) {
  try {
    require_runnable(resolved, device);
    return true;
  } catch (const RowFailure&) {
    return false;
  }
}

void prefetch_job(const ResolvedVariant& resolved, const DeviceInfo& device, Compiler& compiler) {
  if (resolved.program && can_run(resolved, device)) compiler.prefetch(*resolved.program);
}

}  // namespace warpsweep
