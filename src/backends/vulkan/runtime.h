#pragma once

#include "backends/seam/backend.h"

namespace warpsweep::vulkan {

DeviceList list_devices();
std::unique_ptr<Device> open(const DeviceInfo& device, const std::set<AddressRange>& fixed_ranges);
Toolchain toolchain();

}  // namespace warpsweep::vulkan
