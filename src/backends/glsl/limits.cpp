#include "backends/glsl/limits.h"

#include <fmt/format.h>

#include <map>

#include "plan/status.h"

namespace warpsweep::glsl {

void check_limits(const ShaderInterface& shader, const Limits& limits) {
  const auto hold = [](std::int64_t needed, std::int64_t allowed, const char* what) {
    if (needed > allowed)
      throw RowFailure(Status::skipped,
                       fmt::format("the shader needs {} {}; this device allows {}", needed, what, allowed));
  };
  hold(shader.shared_bytes, limits.shared_bytes, "bytes of shared memory");
  std::map<Slot::Kind, std::int64_t> counts;
  for (const Slot& slot : shader.slots) {
    if (!slot.is_used) continue;
    ++counts[slot.kind];
    if (slot.kind == Slot::Kind::uniform) hold(slot.bytes, limits.uniform_bytes, "bytes in one uniform block");
    if (slot.kind == Slot::Kind::push) hold(slot.bytes, limits.push_bytes, "bytes of push constants");
  }
  hold(counts[Slot::Kind::storage], limits.storage_blocks, "storage blocks");
  hold(counts[Slot::Kind::uniform], limits.uniform_blocks, "uniform blocks");
  hold(counts[Slot::Kind::texture] + counts[Slot::Kind::bare_texture], limits.textures, "textures");
  hold(counts[Slot::Kind::image], limits.images, "images");
}

}  // namespace warpsweep::glsl
