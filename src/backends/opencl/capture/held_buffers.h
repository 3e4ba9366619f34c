#pragma once

#include "backends/opencl/capture/enqueued_launch.h"

namespace warpsweep::opencl {

// Waits for the launch's queue, and copies its buffers. A trial runs on the copies. Throws capture::Refusal.
std::unique_ptr<capture::HeldLaunch> hold(const EnqueuedLaunch& launch, std::vector<SetArgument> arguments,
                                          capture::Purpose purpose);

void require(cl_int status);

}  // namespace warpsweep::opencl
