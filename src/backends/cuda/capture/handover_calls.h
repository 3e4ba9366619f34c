// How a program takes data from the device: by a copy, or by reading managed or pinned memory after it has waited.
// Each is recorded as a handover. The first two need the library's lock.
#pragma once

#include "backends/cuda/capture/calls.h"

namespace warpsweep::cuda {

void note_pinned_arguments(const ProgramLaunch& launch);
void begin_copy(const Call& call);  // Or fill.
void end_copy(CUresult result);     // After any call that gives work.

}  // namespace warpsweep::cuda
