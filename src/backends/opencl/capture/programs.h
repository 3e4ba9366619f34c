#pragma once

#include <memory>

#include "backends/opencl/capture/program_source.h"
#include "backends/opencl/capture/questions.h"

// Follows each of OpenCL's programs back to its source, also through a binary that this process took from the driver.
namespace warpsweep::opencl {

void hook_programs(cl_icd_dispatch& table);

std::shared_ptr<const ProgramSource> source_of(cl_program program, cl_device_id device);  // Never null.

}  // namespace warpsweep::opencl
