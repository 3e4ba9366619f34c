#pragma once

#include "backends/seam/device.h"

namespace warpsweep::opencl {

DeviceList list_devices();
std::unique_ptr<Device> open(const DeviceInfo& device);

}  // namespace warpsweep::opencl
