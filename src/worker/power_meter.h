#pragma once

#include <functional>
#include <optional>

#include "plan/device_info.h"

namespace warpsweep {

// Reads the energy counter of an NVIDIA card through NVML, whichever back end runs it. It changes no setting.
class PowerMeter {
 public:
  explicit PowerMeter(const DeviceInfo& device);  // Throws NoDeviceError where the card has no counter.

  // Calls `work` again and again, for about half a second.
  double watts_during(const std::function<void()>& work) const;

 private:
  std::optional<unsigned long long> millijoules() const;

  void* card_ = nullptr;
  int (*read_)(void* card, unsigned long long* millijoules) = nullptr;
};

}  // namespace warpsweep
