#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <spirv_cross/spirv.hpp>

#include "backends/glsl/row.h"
#include "backends/seam/build_log.h"
#include "backends/vulkan/card.h"
#include "backends/vulkan/runtime.h"
#include "base/error.h"
#include "base/text.h"

namespace warpsweep::vulkan {
namespace {

Vendor vendor_of(const Card& card) {
  static const std::map<std::uint32_t, Vendor> vendors{
      {0x10de, Vendor::nvidia}, {0x1002, Vendor::amd}, {0x8086, Vendor::intel}};
  const bool is_mesas_nvidia = mentions(card.driver.driverName, {"NVK"});
  return vendors.contains(card.properties.vendorID) && !is_mesas_nvidia ? vendors.at(card.properties.vendorID)
                                                                        : Vendor::other;
}

DeviceInfo describe_card(const Card& card, std::int64_t index) {
  const VkPhysicalDeviceLimits& limits = card.properties.limits;
  const auto shape_of = [](const auto& sizes) { return Shape{{sizes[0], sizes[1], sizes[2]}}; };
  const std::string driver = trimmed(fmt::format("{} {}", card.driver.driverName, card.driver.driverInfo));
  DeviceInfo info{
      .id = fmt::format("vulkan:{}", index),
      .backend = "vulkan",
      .index = index,
      .name = card.properties.deviceName,
      .vendor = vendor_of(card),
      .driver = "Vulkan, " + (driver.empty() ? fmt::to_string(card.properties.driverVersion) : driver),
      .uuid = fmt::format("{:02x}", fmt::join(card.ids.deviceUUID, "")),
      .is_gpu = card.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU,
      .is_integrated = card.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
      .warp_size = card.subgroup.subgroupSize,
      .max_threads = limits.maxComputeWorkGroupInvocations,
      .max_work_group = shape_of(limits.maxComputeWorkGroupSize),
      .max_groups = shape_of(limits.maxComputeWorkGroupCount),
      .max_buffer_bytes = static_cast<std::int64_t>(
          std::min<VkDeviceSize>(limits.maxStorageBufferRange, card.sizes.maxMemoryAllocationSize) / 16 * 16),
      .shared_bytes = limits.maxComputeSharedMemorySize,
      .constant_bytes = limits.maxUniformBufferRange,
      .max_texture = {{limits.maxImageDimension2D, limits.maxImageDimension2D, 1}},
      .has_fp16 = card.lack_for(spv::CapabilityFloat16).empty(),
      .has_fp64 = card.lack_for(spv::CapabilityFloat64).empty()};
  for (const VkMemoryHeap& heap : std::span(card.memory.memoryHeaps, card.memory.memoryHeapCount)) {
    if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0)
      info.memory_bytes = std::max(info.memory_bytes, static_cast<std::int64_t>(heap.size));
  }
  glsl::complete(info, word_after("RADV ", info.name));
  return info;
}

}  // namespace

DeviceList list_devices() {
  DeviceList list;
  try {
    std::int64_t index = 0;
    for (const Card& card : cards()) {
      const DeviceInfo info = describe_card(card, index++);
      const std::string lack = card.queue_family ? card.lack_for(spv::CapabilityInt64) : "a compute queue with a timer";
      if (lack.empty()) list.devices.push_back(info);
      if (!lack.empty())
        list.notes.push_back(fmt::format("Vulkan cannot serve {} ({}): it lacks {}", info.id, info.name, lack));
    }
    if (index == 0) throw NoDeviceError("no device has version 1.1");
  } catch (const NoDeviceError& error) {
    list.notes.push_back(fmt::format("Vulkan: {}; install the card's driver, or mesa-vulkan-drivers", error.what()));
  }
  return list;
}

}  // namespace warpsweep::vulkan
