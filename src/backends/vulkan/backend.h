#pragma once

#include "backends/seam/backend.h"

namespace warpsweep::vulkan {

Backend backend();

}  // namespace warpsweep::vulkan
