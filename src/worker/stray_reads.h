#pragma once

#include "worker/run_result.h"

namespace warpsweep {

// Runs the plan with other values in the guard zones and in the buffers that have no fill, and says which of them its
// outputs depend on: "reads past the end of 'in'". Empty where none.
std::string find_stray_read(SupportKernels& support, const Runnable& runnable, const PhaseListener& announce);

}  // namespace warpsweep
