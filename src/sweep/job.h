#pragma once

#include <memory>

#include "plan/bench.h"
#include "study/resolve/resolver.h"

namespace warpsweep {

// Waits for the compile. Throws RowFailure where the variant cannot run.
Job make_job(const ResolvedVariant& resolved, const DeviceInfo& device, Compiler& compiler);

// Starts the compile, if the variant will need one.
void prefetch_job(const ResolvedVariant& resolved, const DeviceInfo& device, Compiler& compiler);

bool can_run(const ResolvedVariant& resolved, const DeviceInfo& device);

}  // namespace warpsweep
