// A program's kernels, assembled again with other launch bounds.
#pragma once

#include "backends/cuda/capture/launch.h"

namespace warpsweep::cuda {

// What to launch for the proposal: the program's own function, unless it has bounds. Null where the other code cannot
// be loaded. The library's lock must be held.
CUfunction function_for(const capture::Proposal& proposal, const ProgramKernel& kernel);

// Such a module has the same symbols as the program's, and must not be taken for it.
inline thread_local bool is_loading_bounded_kernel = false;

}  // namespace warpsweep::cuda
