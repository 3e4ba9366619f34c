#pragma once

#include "occupancy/architecture.h"
#include "plan/program.h"

namespace warpsweep {

// Compiles OpenCL C with clang, for a card that need not be there. The result's binary is its assembly text.
// Throws RowFailure, or NoDeviceError where there is no clang.
CompiledProgram compile_for_amd(const Program& program, const occupancy::Target& target, double timeout_s);

}  // namespace warpsweep
