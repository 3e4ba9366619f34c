#include "backends/vulkan/api.h"

#include <fmt/format.h>

#include "backends/seam/device.h"

namespace warpsweep::vulkan {

const Api& api() {
  static const Api loaded;
  return loaded;
}

void check(VkResult result, const char* call) {
  if (result >= VK_SUCCESS) return;
  if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY)
    throw OutOfMemory(fmt::format("{}: out of memory", call));
  if (result == VK_ERROR_DEVICE_LOST)
    throw RowFailure(Status::fault,
                     "the device was lost: the shader made an illegal access, or ran for so long that the driver's "
                     "watchdog stopped it");
  throw RowFailure(Status::fault, fmt::format("{} failed with VkResult {}", call, static_cast<int>(result)));
}

}  // namespace warpsweep::vulkan
