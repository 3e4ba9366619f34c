#pragma once

#include "plan/device_info.h"
#include "plan/plan.h"
#include "plan/program.h"

namespace warpsweep {

// Fits each launch to its compiled kernel: names become symbols, and the arguments become exactly the kernel's
// parameters. Throws RowFailure where they differ, or where the kernel cannot run with this shape.
void bind_to_kernels(Plan& plan, const CompiledProgram& program, const DeviceInfo& device);

// Moves buffers between global and constant memory where the compiler tells which of the two a parameter points to.
void place_buffers_as_declared(Plan& plan, const CompiledProgram& program);

}  // namespace warpsweep
