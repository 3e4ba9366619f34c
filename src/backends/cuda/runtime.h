#pragma once

#include <set>

#include "backends/seam/device.h"

namespace warpsweep::cuda {

DeviceList list_devices();
std::unique_ptr<Device> open(const DeviceInfo& device, const std::set<AddressRange>& fixed_ranges);

// NVIDIA's other drivers misstate the cache, and leave out the bus and the compute mode.
void correct_twin(DeviceInfo& twin);
void keep_awake(const DeviceInfo& twin);

}  // namespace warpsweep::cuda
