#pragma once

#include <vulkan/vulkan_core.h>

#include <string>
#include <vector>

#include "backends/seam/shared_library.h"

namespace warpsweep::vulkan {

struct Api {
  SharedLibrary library{"libvulkan.so.1"};
  WARPSWEEP_IMPORT(vkAllocateCommandBuffers);
  WARPSWEEP_IMPORT(vkAllocateDescriptorSets);
  WARPSWEEP_IMPORT(vkAllocateMemory);
  WARPSWEEP_IMPORT(vkBeginCommandBuffer);
  WARPSWEEP_IMPORT(vkBindBufferMemory);
  WARPSWEEP_IMPORT(vkBindImageMemory);
  WARPSWEEP_IMPORT(vkCmdBindDescriptorSets);
  WARPSWEEP_IMPORT(vkCmdBindPipeline);
  WARPSWEEP_IMPORT(vkCmdCopyBuffer);
  WARPSWEEP_IMPORT(vkCmdCopyBufferToImage);
  WARPSWEEP_IMPORT(vkCmdCopyImageToBuffer);
  WARPSWEEP_IMPORT(vkCmdDispatch);
  WARPSWEEP_IMPORT(vkCmdPipelineBarrier);
  WARPSWEEP_IMPORT(vkCmdPushConstants);
  WARPSWEEP_IMPORT(vkCmdResetQueryPool);
  WARPSWEEP_IMPORT(vkCmdWriteTimestamp);
  WARPSWEEP_IMPORT(vkCreateBuffer);
  WARPSWEEP_IMPORT(vkCreateCommandPool);
  WARPSWEEP_IMPORT(vkCreateComputePipelines);
  WARPSWEEP_IMPORT(vkCreateDescriptorPool);
  WARPSWEEP_IMPORT(vkCreateDescriptorSetLayout);
  WARPSWEEP_IMPORT(vkCreateDevice);
  WARPSWEEP_IMPORT(vkCreateImage);
  WARPSWEEP_IMPORT(vkCreateImageView);
  WARPSWEEP_IMPORT(vkCreateInstance);
  WARPSWEEP_IMPORT(vkCreatePipelineLayout);
  WARPSWEEP_IMPORT(vkCreateQueryPool);
  WARPSWEEP_IMPORT(vkCreateSampler);
  WARPSWEEP_IMPORT(vkCreateShaderModule);
  WARPSWEEP_IMPORT(vkDestroyBuffer);
  WARPSWEEP_IMPORT(vkDestroyDescriptorSetLayout);
  WARPSWEEP_IMPORT(vkDestroyImage);
  WARPSWEEP_IMPORT(vkDestroyImageView);
  WARPSWEEP_IMPORT(vkDestroyPipeline);
  WARPSWEEP_IMPORT(vkDestroyPipelineLayout);
  WARPSWEEP_IMPORT(vkDestroyShaderModule);
  WARPSWEEP_IMPORT(vkEndCommandBuffer);
  WARPSWEEP_IMPORT(vkEnumerateDeviceExtensionProperties);
  WARPSWEEP_IMPORT(vkEnumeratePhysicalDevices);
  WARPSWEEP_IMPORT(vkFreeMemory);
  WARPSWEEP_IMPORT(vkGetBufferMemoryRequirements);
  WARPSWEEP_IMPORT(vkGetDeviceProcAddr);
  WARPSWEEP_IMPORT(vkGetDeviceQueue);
  WARPSWEEP_IMPORT(vkGetImageMemoryRequirements);
  WARPSWEEP_IMPORT(vkGetPhysicalDeviceFeatures2);
  WARPSWEEP_IMPORT(vkGetPhysicalDeviceFormatProperties);
  WARPSWEEP_IMPORT(vkGetPhysicalDeviceImageFormatProperties);
  WARPSWEEP_IMPORT(vkGetPhysicalDeviceMemoryProperties);
  WARPSWEEP_IMPORT(vkGetPhysicalDeviceProperties);
  WARPSWEEP_IMPORT(vkGetPhysicalDeviceProperties2);
  WARPSWEEP_IMPORT(vkGetPhysicalDeviceQueueFamilyProperties);
  WARPSWEEP_IMPORT(vkGetQueryPoolResults);
  WARPSWEEP_IMPORT(vkMapMemory);
  WARPSWEEP_IMPORT(vkQueueSubmit);
  WARPSWEEP_IMPORT(vkQueueWaitIdle);
  WARPSWEEP_IMPORT(vkResetCommandPool);
  WARPSWEEP_IMPORT(vkResetDescriptorPool);
  WARPSWEEP_IMPORT(vkUpdateDescriptorSets);
};

const Api& api();  // Throws NoDeviceError.

// Throws OutOfMemory, or else a `fault` that names the call.
void check(VkResult result, const char* call);

// Calls a function whose last two parameters are a count and an array. Each item starts as `blank`.
template <class Item>
std::vector<Item> listed_by(const Item& blank, auto function, auto... arguments) {
  std::uint32_t count = 0;
  function(arguments..., &count, nullptr);
  std::vector<Item> items(count, blank);
  function(arguments..., &count, items.data());
  items.resize(count);
  return items;
}

}  // namespace warpsweep::vulkan
