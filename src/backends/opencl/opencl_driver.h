#pragma once

#include "backends/seam/device.h"
#include "plan/program.h"

namespace warpsweep::opencl {

DeviceList list_devices();
CompiledProgram compile(const Program& program, const DeviceInfo& target);
std::unique_ptr<Device> open(const DeviceInfo& device);

}  // namespace warpsweep::opencl
