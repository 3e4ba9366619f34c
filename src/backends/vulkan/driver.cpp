#include <algorithm>
#include <map>
#include <utility>

#include "backends/vulkan/resources.h"
#include "backends/vulkan/runtime.h"
#include "base/invariant.h"

namespace warpsweep::vulkan {
namespace {

VkBuffer buffer_of(const glsl::Range& range) { return dynamic_cast<DeviceBuffer&>(*range.storage).buffer.handle; }

// Its own objects last as long as the process.
class VulkanDriver : public glsl::Driver {
 public:
  explicit VulkanDriver(Card& card) : card_(card), device_(card.device()) {
    const std::uint32_t family = present(card.queue_family, "an open card has a queue");
    api().vkGetDeviceQueue(device_, family, 0, &queue_);
    const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, family};
    check(api().vkCreateCommandPool(device_, &pool, nullptr, &command_pool_), "vkCreateCommandPool");
    const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, command_pool_,
                                          VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    check(api().vkAllocateCommandBuffers(device_, &one, &commands_), "vkAllocateCommandBuffers");
    const VkQueryPoolCreateInfo two{VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_TIMESTAMP, 2};
    check(api().vkCreateQueryPool(device_, &two, nullptr, &stamps_), "vkCreateQueryPool");
  }

  std::shared_ptr<glsl::Storage> make_storage(std::int64_t bytes, bool is_on_host) override {
    return std::make_shared<DeviceBuffer>(card_, bytes, is_on_host);
  }

  std::shared_ptr<glsl::Image> make_image(const Buffer& layout) override {
    auto made = std::make_shared<DeviceImage>(card_, layout);
    const VkImageMemoryBarrier for_any_use{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                           .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                           .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                           .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                           .image = made->image.handle,
                                           .subresourceRange = made->all_layers()};
    begin();
    api().vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0,
                               nullptr, 0, nullptr, 1, &for_any_use);
    run();
    return made;
  }

  std::shared_ptr<glsl::Pipeline> make_pipeline(const glsl::Spirv& module) override {
    return std::make_shared<ComputePipeline>(card_, module);
  }

  void begin() override {
    check(api().vkResetCommandPool(device_, command_pool_, 0), "vkResetCommandPool");
    for (VkDescriptorPool pool : set_pools_) api().vkResetDescriptorPool(device_, pool, 0);
    descriptors_taken_ = 0;
    bound_ = nullptr;
    const VkCommandBufferBeginInfo once{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                        VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    check(api().vkBeginCommandBuffer(commands_, &once), "vkBeginCommandBuffer");
  }

  void run() override {
    order(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    check(api().vkEndCommandBuffer(commands_), "vkEndCommandBuffer");
    const VkSubmitInfo all{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands_};
    check(api().vkQueueSubmit(queue_, 1, &all, nullptr), "vkQueueSubmit");
    check(api().vkQueueWaitIdle(queue_), "vkQueueWaitIdle");
  }

  void barrier(bool is_between_dispatches) override {
    if (is_between_dispatches)
      return order(VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                   VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_UNIFORM_READ_BIT);
    order(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
          VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
  }

  void dispatch(glsl::Pipeline& pipeline, const std::vector<glsl::Bound>& slots, const Shape& groups) override {
    auto& compute = dynamic_cast<ComputePipeline&>(pipeline);
    if (std::exchange(bound_, &compute) != &compute)
      api().vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, compute.pipeline.handle);
    bind(compute, slots);
    api().vkCmdDispatch(commands_, groups[0], groups[1], groups[2]);
  }

  void copy(const glsl::Range& from, const glsl::Range& to) override {
    const VkBufferCopy part{static_cast<VkDeviceSize>(from.offset), static_cast<VkDeviceSize>(to.offset),
                            static_cast<VkDeviceSize>(from.bytes)};
    api().vkCmdCopyBuffer(commands_, buffer_of(from), buffer_of(to), 1, &part);
  }

  void copy_texels(const glsl::Range& texels, glsl::Image& image, bool is_inward) override {
    const auto& own = dynamic_cast<DeviceImage&>(image);
    const VkBufferImageCopy all = own.copy_with(texels);
    is_inward
        ? api().vkCmdCopyBufferToImage(commands_, buffer_of(texels), own.image.handle, VK_IMAGE_LAYOUT_GENERAL, 1, &all)
        : api().vkCmdCopyImageToBuffer(commands_, own.image.handle, VK_IMAGE_LAYOUT_GENERAL, buffer_of(texels), 1,
                                       &all);
  }

  void clear_stamps() override { api().vkCmdResetQueryPool(commands_, stamps_, 0, 2); }

  void stamp(bool is_end) override {
    api().vkCmdWriteTimestamp(commands_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, stamps_, is_end ? 1 : 0);
  }

  double stamped_us() override {
    std::array<std::uint64_t, 2> ticks{};
    const VkResult result = api().vkGetQueryPoolResults(device_, stamps_, 0, 2, sizeof ticks, ticks.data(),
                                                        sizeof ticks[0], VK_QUERY_RESULT_64_BIT);
    // The queue is idle, so waiting for a missing stamp would never end.
    if (result == VK_NOT_READY) throw RowFailure(Status::fault, "the device wrote no time stamp");
    check(result, "vkGetQueryPoolResults");
    // The counter may have fewer bits, and wrap round.
    const std::uint32_t spare_bits = 64 - card_.stamp_bits;
    const auto elapsed = static_cast<std::int64_t>((ticks[1] - ticks[0]) << spare_bits) >> spare_bits;
    return static_cast<double>(elapsed) * card_.properties.limits.timestampPeriod / 1e3;
  }

  bool runs_without_gaps() const override { return true; }

 private:
  void order(VkPipelineStageFlags earlier, VkPipelineStageFlags later, VkAccessFlags access) {
    const VkMemoryBarrier writes{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT, access};
    api().vkCmdPipelineBarrier(commands_, earlier, later, 0, 1, &writes, 0, nullptr, 0, nullptr);
  }

  VkDescriptorSet new_set(const ComputePipeline& pipeline) {
    constexpr std::uint32_t pool_size = 4096;  // Of each type.
    const std::size_t needed = pipeline.shader.slots.size() + 1;
    if (descriptors_taken_ % pool_size + needed > pool_size)
      descriptors_taken_ += pool_size - descriptors_taken_ % pool_size;
    const std::size_t pool = descriptors_taken_ / pool_size;
    descriptors_taken_ += needed;
    if (pool == set_pools_.size()) {
      std::vector<VkDescriptorPoolSize> sizes;
      for (const auto kind : {Slot::Kind::storage, Slot::Kind::uniform, Slot::Kind::texture, Slot::Kind::bare_texture,
                              Slot::Kind::image, Slot::Kind::sampler})
        sizes.push_back({descriptor_type({kind}), pool_size});
      const VkDescriptorPoolCreateInfo request{VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr,     0, pool_size,
                                               static_cast<std::uint32_t>(sizes.size()),      sizes.data()};
      check(api().vkCreateDescriptorPool(device_, &request, nullptr, &set_pools_.emplace_back()),
            "vkCreateDescriptorPool");
    }
    const VkDescriptorSetAllocateInfo request{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, set_pools_[pool],
                                              1, &pipeline.bindings.handle};
    VkDescriptorSet set = nullptr;
    check(api().vkAllocateDescriptorSets(device_, &request, &set), "vkAllocateDescriptorSets");
    return set;
  }

  void bind(const ComputePipeline& pipeline, const std::vector<glsl::Bound>& slots) {
    VkDescriptorSet set = new_set(pipeline);
    for (const auto& [slot, range, image, sampler, pushed] : slots) {
      if (slot->kind == Slot::Kind::push) {
        std::string words = pushed;
        words.resize(round_up(std::ssize(words), 4));
        api().vkCmdPushConstants(commands_, pipeline.layout.handle, VK_SHADER_STAGE_COMPUTE_BIT, 0, words.size(),
                                 words.data());
        continue;
      }
      const bool is_block = slot->kind == Slot::Kind::storage || slot->kind == Slot::Kind::uniform;
      if (!is_block && !samplers_.contains(sampler)) samplers_[sampler] = make_sampler(card_, sampler);
      const VkDescriptorBufferInfo block{is_block ? buffer_of(range) : nullptr, static_cast<VkDeviceSize>(range.offset),
                                         static_cast<VkDeviceSize>(range.bytes)};
      const VkDescriptorImageInfo texture{is_block ? nullptr : samplers_[sampler],
                                          image ? dynamic_cast<DeviceImage&>(*image).view.handle : nullptr,
                                          VK_IMAGE_LAYOUT_GENERAL};
      const VkWriteDescriptorSet write{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                       nullptr,
                                       set,
                                       slot->binding,
                                       slot->element,
                                       1,
                                       descriptor_type(*slot),
                                       &texture,
                                       &block};
      api().vkUpdateDescriptorSets(device_, 1, &write, 0, nullptr);
    }
    api().vkCmdBindDescriptorSets(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout.handle, 0, 1, &set, 0,
                                  nullptr);
  }

  Card& card_;
  VkDevice device_;
  VkQueue queue_ = nullptr;
  VkCommandPool command_pool_ = nullptr;
  VkCommandBuffer commands_ = nullptr;
  VkQueryPool stamps_ = nullptr;
  std::vector<VkDescriptorPool> set_pools_;
  std::size_t descriptors_taken_ = 0;
  const ComputePipeline* bound_ = nullptr;
  std::map<Sampler, VkSampler> samplers_;
};

}  // namespace

std::unique_ptr<Device> open(const DeviceInfo& device, const std::set<AddressRange>& /*fixed_ranges*/) {
  return glsl::device_over(std::make_unique<VulkanDriver>(card_at(device.index)), device);
}

}  // namespace warpsweep::vulkan
