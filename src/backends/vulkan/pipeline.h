#pragma once

#include "backends/glsl/shader_device.h"
#include "backends/vulkan/card.h"

namespace warpsweep::vulkan {

// Owns one of a device's objects.
template <class Object>
class Owned {
 public:
  using Destroy = void (*)(VkDevice, Object, const VkAllocationCallbacks*);

  Owned(VkDevice device, Destroy destroy) : device_(device), destroy_(destroy) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { destroy_(device_, handle, nullptr); }

  Object handle{};

 private:
  VkDevice device_;
  Destroy destroy_;
};

VkDescriptorType descriptor_type(const Slot& slot);

struct ComputePipeline : glsl::Pipeline {
  // Throws a `skipped` RowFailure where the shader passes the card's limits.
  ComputePipeline(Card& card, const glsl::Spirv& code, VkPipelineCreateFlags flags = 0);

  Owned<VkDescriptorSetLayout> bindings;
  Owned<VkPipelineLayout> layout;
  Owned<VkPipeline> pipeline;
};

}  // namespace warpsweep::vulkan
