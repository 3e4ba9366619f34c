#pragma once

#include <CL/cl_icd.h>

#include <span>

namespace warpsweep::opencl {

// Other loaders put the drivers that OCL_ICD_FILENAMES names first. Where the system's loader has taken the place of
// such a one, this restores that order, so that a program's numbers for its devices do not change.
void restore_order(std::span<cl_platform_id> platforms);

}  // namespace warpsweep::opencl
