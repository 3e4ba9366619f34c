#pragma once

#include "backends/opencl/capture/enqueued_launch.h"

namespace warpsweep::opencl {

// Enqueues the same kernel of another source in the launch's place. That source is built once for each device.
cl_int enqueue_rebuilt(EnqueuedLaunch launch, const capture::Rebuild& rebuild, const capture::Geometry& sizes,
                       const std::vector<SetArgument>& arguments, cl_event* event);

}  // namespace warpsweep::opencl
