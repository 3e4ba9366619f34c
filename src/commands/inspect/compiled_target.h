#pragma once

#include "plan/device_info.h"
#include "plan/program.h"

namespace warpsweep {

// What the code is for, which a config's compiler options may have changed.
std::string compiled_target(const CompiledProgram& compiled, const DeviceInfo& device);

// Throws a RowFailure where the device could not run code for that target.
void require_runnable_target(const CompiledProgram& compiled, const DeviceInfo& device);

}  // namespace warpsweep
