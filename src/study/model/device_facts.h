#pragma once

#include "base/value.h"
#include "plan/device_info.h"

namespace warpsweep {

// What expressions can read of a device, such as "device.units".
NamedValues device_facts(const DeviceInfo& device);

}  // namespace warpsweep
