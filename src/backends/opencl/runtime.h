#pragma once

#include <set>

#include "backends/seam/device.h"

namespace warpsweep::opencl {

DeviceList list_devices();
std::unique_ptr<Device> open(const DeviceInfo& device, const std::set<AddressRange>& fixed_ranges);

}  // namespace warpsweep::opencl
