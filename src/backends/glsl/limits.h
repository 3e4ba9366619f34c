#pragma once

#include "backends/seam/shader_interface.h"

namespace warpsweep::glsl {

// The most that one shader may use.
struct Limits {
  std::int64_t shared_bytes = 0;
  std::int64_t uniform_bytes = 0;
  std::int64_t push_bytes = 0;
  std::int64_t storage_blocks = 0;
  std::int64_t uniform_blocks = 0;
  std::int64_t textures = 0;
  std::int64_t images = 0;
};

// Throws a `skipped` RowFailure that names the limit. A driver need not notice.
void check_limits(const ShaderInterface& shader, const Limits& limits);

}  // namespace warpsweep::glsl
