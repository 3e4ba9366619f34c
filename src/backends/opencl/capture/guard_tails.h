// With another constant, a kernel may write past the end of a buffer and still give the right results. So buffers get a
// tail that the program does not know of.
#pragma once

#include "backends/opencl/capture/questions.h"

namespace warpsweep::opencl {

void hook_guard_tails(cl_icd_dispatch& table);

// Waits for the queue, and reports a tail that has changed.
void check_guard_tails(cl_command_queue queue);

}  // namespace warpsweep::opencl
