#pragma once

#include "backends/seam/toolchain.h"

namespace warpsweep::opencl {

Toolchain driver_toolchain();
Toolchain binary_toolchain();  // For what the same driver built before.
Toolchain ptx_toolchain();     // For instrumented copies.

// Compiles for an AMD card that is not there. Its binary is assembly text.
Toolchain clang_toolchain();

}  // namespace warpsweep::opencl
