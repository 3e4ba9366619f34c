#pragma once

#include <optional>

#include "backends/seam/device.h"
#include "plan/program.h"

namespace warpsweep::cuda {

DeviceList list_devices();
std::optional<DeviceInfo> find_card(const std::string& uuid);

// Needs no driver, only the target's architecture.
CompiledProgram compile(const Program& program, const DeviceInfo& target);

std::unique_ptr<Device> open(const DeviceInfo& device);

}  // namespace warpsweep::cuda
