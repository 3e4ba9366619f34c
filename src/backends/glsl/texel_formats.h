#pragma once

#include <cstdint>

#include "plan/buffer.h"

namespace warpsweep::glsl {

// A texel's type, with its number in each API.
struct TexelFormat {
  ElementType type;
  bool is_fraction = false;
  std::uint32_t spirv = 0;
  std::uint32_t vulkan = 0;
  std::uint32_t opengl = 0;
};

const TexelFormat* format_numbered(std::uint32_t spirv);  // Null where a config has no such type.
const TexelFormat& format_of(const Buffer& texture);

}  // namespace warpsweep::glsl
