#pragma once

#include "backends/spirv/module.h"

namespace warpsweep::spirv {

// The module's one entry point as GLSL, with its calls inlined. It is for reading, and need not compile. Throws
// InputError.
std::string decompiled(const Module& module);

}  // namespace warpsweep::spirv
