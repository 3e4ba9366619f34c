#include "backends/vulkan/resources.h"

#include <fmt/format.h>

#include "backends/glsl/texel_formats.h"

namespace warpsweep::vulkan {
namespace {

// A driver lists its memory types with the plainest and fastest first.
VkDeviceMemory allocate(Card& card, const VkMemoryRequirements& needs, bool is_on_host) {
  constexpr VkMemoryPropertyFlags mapped = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  constexpr VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  for (const VkMemoryPropertyFlags wanted :
       is_on_host ? std::array{mapped | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, mapped} : std::array{local, local}) {
    for (std::uint32_t type = 0; type < card.memory.memoryTypeCount; ++type) {
      if ((needs.memoryTypeBits >> type & 1U) == 0 || (card.memory.memoryTypes[type].propertyFlags & wanted) != wanted)
        continue;
      const VkMemoryAllocateInfo request{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type};
      VkDeviceMemory memory = nullptr;
      check(api().vkAllocateMemory(card.device(), &request, nullptr, &memory), "vkAllocateMemory");
      return memory;
    }
  }
  throw OutOfMemory("this device has no memory of the kind that is needed");
}

VkExtent3D extent_of(const glsl::Image& image) {
  const Shape extent = image.extent();
  return {static_cast<std::uint32_t>(extent[0]), static_cast<std::uint32_t>(extent[1]),
          static_cast<std::uint32_t>(image.layout.texture_form == TextureForm::layers ? 1 : extent[2])};
}

void require_support(Card& card, const VkImageCreateInfo& image, const Buffer& layout) {
  VkImageFormatProperties most{};
  VkFormatProperties format{};
  api().vkGetPhysicalDeviceFormatProperties(card.handle, image.format, &format);
  const bool filters = (format.optimalTilingFeatures & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT) != 0;
  if (api().vkGetPhysicalDeviceImageFormatProperties(card.handle, image.format, image.imageType, image.tiling,
                                                     image.usage, 0, &most) != VK_SUCCESS ||
      (layout.sampler.linear && !filters)) {
    throw RowFailure(Status::skipped, fmt::format("this device cannot use a texture of {} as '{}' is used",
                                                  layout.type.name(), layout.name));
  }
  const VkExtent3D& limit = most.maxExtent;
  if (image.extent.width > limit.width || image.extent.height > limit.height || image.extent.depth > limit.depth ||
      image.arrayLayers > most.maxArrayLayers) {
    throw RowFailure(Status::skipped,
                     fmt::format("'{}' is past this device's limit of {}x{}x{} for such a texture", layout.name,
                                 limit.width, limit.height, std::max(limit.depth, most.maxArrayLayers)));
  }
}

}  // namespace

DeviceBuffer::DeviceBuffer(Card& card, std::int64_t size, bool is_on_host)
    : memory(card.device(), api().vkFreeMemory), buffer(card.device(), api().vkDestroyBuffer) {
  bytes = size;
  const VkBufferCreateInfo request{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                   .size = static_cast<VkDeviceSize>(size),
                                   .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                            VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  check(api().vkCreateBuffer(card.device(), &request, nullptr, &buffer.handle), "vkCreateBuffer");
  VkMemoryRequirements needs{};
  api().vkGetBufferMemoryRequirements(card.device(), buffer.handle, &needs);
  memory.handle = allocate(card, needs, is_on_host);
  check(api().vkBindBufferMemory(card.device(), buffer.handle, memory.handle, 0), "vkBindBufferMemory");
  if (is_on_host)
    check(api().vkMapMemory(card.device(), memory.handle, 0, VK_WHOLE_SIZE, 0, reinterpret_cast<void**>(&on_host)),
          "vkMapMemory");
}

DeviceImage::DeviceImage(Card& card, const Buffer& description)
    : memory(card.device(), api().vkFreeMemory),
      image(card.device(), api().vkDestroyImage),
      view(card.device(), api().vkDestroyImageView) {
  layout = description;
  const bool has_layers = layout.texture_form == TextureForm::layers;
  VkImageType type = layout.depth > 1 && !has_layers ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D;
  if (layout.texture_form == TextureForm::line) type = VK_IMAGE_TYPE_1D;
  const VkImageCreateInfo request{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                  .imageType = type,
                                  .format = static_cast<VkFormat>(glsl::format_of(layout).vulkan),
                                  .extent = extent_of(*this),
                                  .mipLevels = 1,
                                  .arrayLayers = all_layers().layerCount,
                                  .samples = VK_SAMPLE_COUNT_1_BIT,
                                  .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                           VK_IMAGE_USAGE_SAMPLED_BIT |
                                           (layout.is_surface ? VkImageUsageFlags{VK_IMAGE_USAGE_STORAGE_BIT} : 0U)};
  require_support(card, request, layout);
  check(api().vkCreateImage(card.device(), &request, nullptr, &image.handle), "vkCreateImage");
  VkMemoryRequirements needs{};
  api().vkGetImageMemoryRequirements(card.device(), image.handle, &needs);
  memory.handle = allocate(card, needs, false);
  check(api().vkBindImageMemory(card.device(), image.handle, memory.handle, 0), "vkBindImageMemory");
  const VkImageViewCreateInfo whole{
      .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
      .image = image.handle,
      .viewType = has_layers ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : static_cast<VkImageViewType>(type),
      .format = request.format,
      .subresourceRange = all_layers()};
  check(api().vkCreateImageView(card.device(), &whole, nullptr, &view.handle), "vkCreateImageView");
}

VkImageSubresourceRange DeviceImage::all_layers() const {
  return {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, static_cast<std::uint32_t>(layout.depth) / extent_of(*this).depth};
}

VkBufferImageCopy DeviceImage::copy_with(const glsl::Range& texels) const {
  return {.bufferOffset = static_cast<VkDeviceSize>(texels.offset),
          .bufferRowLength = static_cast<std::uint32_t>(layout.pitch_bytes / layout.type.bytes()),
          .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, all_layers().layerCount},
          .imageExtent = extent_of(*this)};
}

VkSampler make_sampler(Card& card, const Sampler& sampler) {
  constexpr std::array modes{VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER,
                             VK_SAMPLER_ADDRESS_MODE_REPEAT, VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT};
  const VkSamplerAddressMode mode = modes.at(static_cast<std::size_t>(sampler.address));
  const VkFilter filter = sampler.linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
  const VkSamplerCreateInfo request{VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, nullptr, 0,    filter, filter,
                                    VK_SAMPLER_MIPMAP_MODE_NEAREST,        mode,    mode, mode};
  VkSampler made = nullptr;
  check(api().vkCreateSampler(card.device(), &request, nullptr, &made), "vkCreateSampler");
  return made;
}

}  // namespace warpsweep::vulkan
