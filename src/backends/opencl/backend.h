#pragma once

#include "backends/seam/backend.h"

namespace warpsweep::opencl {

Backend backend();

}  // namespace warpsweep::opencl
