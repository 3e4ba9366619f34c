#pragma once

#include "backends/seam/backend.h"

namespace warpsweep::opengl {

Backend backend();

}  // namespace warpsweep::opengl
