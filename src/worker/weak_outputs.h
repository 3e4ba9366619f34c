#pragma once

#include "worker/run_result.h"

namespace warpsweep {

// Why it would prove little to agree with these outputs.
// The result must be detached, since this refills its buffers.
Doubt doubt_about(SupportKernels& support, RunResult& result, const PhaseListener& announce);

}  // namespace warpsweep
