#pragma once

#include "backends/seam/backend.h"

namespace warpsweep::cuda {

Backend backend();

}  // namespace warpsweep::cuda
