#pragma once

#include "backends/seam/backend.h"

namespace warpsweep::opencl {

// See Backend.
std::vector<Setting> capture_environment(const std::string& library);
std::optional<std::string> capture_obstacle();

}  // namespace warpsweep::opencl
