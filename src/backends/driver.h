#pragma once

#include <memory>

#include "backends/seam/device.h"
#include "plan/program.h"

namespace warpsweep {

// A back end. Only workers call these, since each may load a vendor's driver.
struct Driver {
  DeviceList (*list_devices)();
  CompiledProgram (*compile)(const Program& program, const DeviceInfo& target);  // Throws RowFailure.
  std::unique_ptr<Device> (*open)(const DeviceInfo& device);
};

const Driver& driver_for(Backend backend);

}  // namespace warpsweep
