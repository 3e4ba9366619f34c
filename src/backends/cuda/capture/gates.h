// A gate is a tiny kernel that holds a stream until the host sets a flag in pinned memory. Benchmarks and JAX's own
// tuning queue their launches behind one. To wait for the device then is to wait until the gate gives up, or for ever.
#pragma once

#include "backends/cuda/capture/allocations.h"
#include "backends/cuda/capture/launch.h"

namespace warpsweep::cuda {

// Whether the launch has to be looked at. Its arguments are then needed.
bool may_be_gate(const ProgramLaunch& launch);

// Around such a launch. The first of a kernel's shows whether it ends by itself. The second gives true for a gate.
// Both need the library's lock, and throw capture::Refusal.
bool before_possible_gate(const ProgramLaunch& launch, const Allocations& allocations,
                          CUstream stream);  // False for none.
bool after_possible_gate(const ProgramKernel& kernel, CUstream stream);

bool has_closed_gate();

}  // namespace warpsweep::cuda
