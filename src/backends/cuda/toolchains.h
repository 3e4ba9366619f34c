#pragma once

#include "backends/seam/toolchain.h"

namespace warpsweep::cuda {

// None needs a driver, only the target's architecture.
Toolchain nvrtc_toolchain();
Toolchain nvcc_toolchain();
Toolchain ptxas_toolchain();
Toolchain cubin_toolchain();

// The name and version of the first that can compile source for the target. Throws NoDeviceError with the cure.
std::string source_compiler_for(const DeviceInfo& target);

}  // namespace warpsweep::cuda
