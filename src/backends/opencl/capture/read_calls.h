// The calls by which a program takes data from the device. Each is recorded as a handover.
#pragma once

#include "backends/opencl/capture/questions.h"

namespace warpsweep::opencl {

void hook_reads(cl_icd_dispatch& table);

}  // namespace warpsweep::opencl
