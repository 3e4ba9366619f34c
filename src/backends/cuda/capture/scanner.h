#pragma once

#include <functional>

#include "backends/cuda/capture/reach.h"
#include "capture/fingerprint.h"

// Reads the device's memory on the device, which is a hundred times faster than a copy to the host. The device must be
// idle. Both throw capture::Refusal.
namespace warpsweep::cuda {

capture::Fingerprint fingerprint_on_device(Extent data);

// The words of the data that may be pointers into `range`.
void for_each_word_within(Extent data, Extent range, const std::function<void(CUdeviceptr)>& visit);

}  // namespace warpsweep::cuda
