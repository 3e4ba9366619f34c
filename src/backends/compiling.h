#pragma once

#include "backends/seam/backend.h"

namespace warpsweep {

bool can_compile_for(const Backend& backend, const DeviceInfo& target);
bool compiling_opens_device(const Backend& backend, const DeviceInfo& target);

// Workers only. A line for each toolchain that is installed and knows the target.
std::string identify_toolchains(const Backend& backend, const DeviceInfo& target);

// Workers only. Takes the first toolchain that can compile the program. Where none can, throws the failure of the one
// that got furthest, or NoDeviceError if none is installed.
CompiledProgram compile(const Backend& backend, const Program& program, const DeviceInfo& target,
                        const std::string& scratch_prefix);

}  // namespace warpsweep
