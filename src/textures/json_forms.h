// For the messages between processes. A type may have only one such form in a program.
#pragma once

#include <nlohmann/json.hpp>

#include "textures/textures.h"

namespace warpsweep {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sampler, linear, normalized, as_float, address)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NativeLayout, kind, format, channels, extent, levels)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TextureObject, handle, is_surface, array, resource, reading, view)

}  // namespace warpsweep
