#pragma once

#include "worker/run_result.h"

namespace warpsweep {

// Why it would prove little to agree with these outputs, with the cure; empty where they are telling.
// The result must be detached, since this refills its buffers.
std::string doubt_about(SupportKernels& support, RunResult& result);

}  // namespace warpsweep
