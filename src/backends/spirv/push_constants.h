#pragma once

#include "backends/spirv/module.h"

namespace warpsweep::spirv {

// For OpenGL: the push constants become a uniform block in that set. Values go in by name, so the members may move.
void move_push_constants(Module& module, std::uint32_t set);

}  // namespace warpsweep::spirv
