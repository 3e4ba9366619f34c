#pragma once

#include "backends/vulkan/pipeline.h"

namespace warpsweep::vulkan {

struct DeviceBuffer : glsl::Storage {
  DeviceBuffer(Card& card, std::int64_t size, bool is_on_host);

  Owned<VkDeviceMemory> memory;
  Owned<VkBuffer> buffer;
};

struct DeviceImage : glsl::Image {
  DeviceImage(Card& card,
              const Buffer& description);  // Throws a `skipped` RowFailure where the card has no such image.

  VkImageSubresourceRange all_layers() const;
  VkBufferImageCopy copy_with(const glsl::Range& texels) const;

  Owned<VkDeviceMemory> memory;
  Owned<VkImage> image;
  Owned<VkImageView> view;
};

VkSampler make_sampler(Card& card, const Sampler& sampler);

}  // namespace warpsweep::vulkan
