#pragma once

#include "backends/cuda/runtime/resources.h"

namespace warpsweep::cuda {

void enqueue_launch(const DeviceLaunch& launch, CUstream stream);
std::int64_t most_resident_clusters(const DeviceLaunch& launch);

}  // namespace warpsweep::cuda
