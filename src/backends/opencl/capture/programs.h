// Follows each of OpenCL's programs back to its source, also through links and binaries.
#pragma once

#include "backends/opencl/capture/program_source.h"
#include "backends/opencl/capture/questions.h"

namespace warpsweep::opencl {

void hook_programs(cl_icd_dispatch& table);
std::shared_ptr<const ProgramSource> source_of(cl_program program, cl_device_id device);  // Never null.
std::string binary_of(cl_program program, cl_device_id device);                           // Empty where there is none.

}  // namespace warpsweep::opencl
