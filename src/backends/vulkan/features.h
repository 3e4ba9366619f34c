#pragma once

#include <span>

#include "backends/vulkan/api.h"

namespace warpsweep::vulkan {

// What a device must have, and have enabled, for a shader with one of SPIR-V's capabilities.
struct Feature {
  std::uint32_t capability = 0;
  const char* extension = nullptr;  // Null for the core of Vulkan 1.1.
  const char* name = nullptr;       // Of its flag. Null where it has none.
  VkStructureType type = VK_STRUCTURE_TYPE_MAX_ENUM;
  std::size_t flag = 0;
};

// The first has the core's struct. The capabilities of subgroups are not among them.
std::span<const Feature> wanted_features();

}  // namespace warpsweep::vulkan
