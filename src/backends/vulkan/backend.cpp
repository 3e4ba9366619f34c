#include "backends/vulkan/backend.h"

#include "backends/glsl/row.h"
#include "backends/vulkan/runtime.h"

namespace warpsweep::vulkan {

Backend backend() {
#ifdef WARPSWEEP_LACKS_SHADERS
  return glsl::absent_row("vulkan", "Vulkan");
#else
  return glsl::row("vulkan", "Vulkan", toolchain(), {list_devices, open});
#endif
}

}  // namespace warpsweep::vulkan
