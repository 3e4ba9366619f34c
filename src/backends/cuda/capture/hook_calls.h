// What the Triton hook of scripts/triton_hook/ asks of this library.
#pragma once

#include "capture/kernel_record.h"

namespace warpsweep::cuda {

inline thread_local const capture::KernelRecord* last_launched = nullptr;

// Set during an autotuner's benchmarks and the hook's own trials, which are no work of the program's.
inline thread_local bool ignores_launches = false;
capture::Ticket ticket_of_ignored_launch();

}  // namespace warpsweep::cuda
