#include "backends/vulkan/pipeline.h"

#include <fmt/format.h>

#include <algorithm>

#include "backends/glsl/limits.h"

namespace warpsweep::vulkan {
namespace {

void check_limits(const ShaderInterface& shader, const Card& card) {
  for (const std::uint32_t capability : shader.capabilities) {
    if (const std::string lack = card.lack_for(capability); !lack.empty())
      throw RowFailure(Status::skipped,
                       fmt::format("the shader needs {}, which this device lacks or warpsweep does not enable", lack));
  }
  const std::uint32_t minor = shader.version >> 8U & 0xffU;
  const std::uint32_t needed = 1 + (minor > 3 ? 1 : 0) + (minor > 5 ? 1 : 0);
  if (VK_API_VERSION_MINOR(card.properties.apiVersion) < needed)
    throw RowFailure(Status::skipped,
                     fmt::format("SPIR-V 1.{} needs Vulkan 1.{}, which this device lacks", minor, needed));
  const VkPhysicalDeviceLimits& limits = card.properties.limits;
  glsl::check_limits(
      shader, {.shared_bytes = limits.maxComputeSharedMemorySize,
               .uniform_bytes = limits.maxUniformBufferRange,
               .push_bytes = limits.maxPushConstantsSize,
               .storage_blocks = limits.maxPerStageDescriptorStorageBuffers,
               .uniform_blocks = limits.maxPerStageDescriptorUniformBuffers,
               .textures = std::min(limits.maxPerStageDescriptorSampledImages, limits.maxPerStageDescriptorSamplers),
               .images = limits.maxPerStageDescriptorStorageImages});
}

}  // namespace

VkDescriptorType descriptor_type(const Slot& slot) {
  constexpr std::array types{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                             VK_DESCRIPTOR_TYPE_MAX_ENUM,       VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                             VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,  VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                             VK_DESCRIPTOR_TYPE_SAMPLER};
  return types.at(static_cast<std::size_t>(slot.kind));
}

ComputePipeline::ComputePipeline(Card& card, const glsl::Spirv& code, VkPipelineCreateFlags flags)
    : bindings(card.device(), api().vkDestroyDescriptorSetLayout),
      layout(card.device(), api().vkDestroyPipelineLayout),
      pipeline(card.device(), api().vkDestroyPipeline) {
  shader = glsl::interface_of(code);
  check_limits(shader, card);
  std::vector<VkDescriptorSetLayoutBinding> used;
  VkPushConstantRange pushed{VK_SHADER_STAGE_COMPUTE_BIT};
  for (const Slot& slot : shader.slots) {
    if (slot.is_used && slot.kind == Slot::Kind::push) {
      pushed.size = round_up(slot.bytes, 4);
    } else if (slot.is_used && slot.element == 0) {
      used.push_back({slot.binding, descriptor_type(slot), slot.elements, VK_SHADER_STAGE_COMPUTE_BIT});
    }
  }
  VkDevice device = card.device();
  const VkDescriptorSetLayoutCreateInfo set{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0,
                                            static_cast<std::uint32_t>(used.size()), used.data()};
  check(api().vkCreateDescriptorSetLayout(device, &set, nullptr, &bindings.handle), "vkCreateDescriptorSetLayout");
  const VkPipelineLayoutCreateInfo whole{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         nullptr,
                                         0,
                                         1,
                                         &bindings.handle,
                                         pushed.size > 0 ? 1U : 0U,
                                         &pushed};
  check(api().vkCreatePipelineLayout(device, &whole, nullptr, &layout.handle), "vkCreatePipelineLayout");

  Owned<VkShaderModule> module(device, api().vkDestroyShaderModule);
  const VkShaderModuleCreateInfo words{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                       sizeof code[0] * code.size(), code.data()};
  check(api().vkCreateShaderModule(device, &words, nullptr, &module.handle), "vkCreateShaderModule");
  const std::string entry = glsl::entry_name_for(shader.name);
  const VkComputePipelineCreateInfo request{VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                            nullptr,
                                            flags,
                                            {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                                             VK_SHADER_STAGE_COMPUTE_BIT, module.handle, entry.c_str()},
                                            layout.handle};
  if (const VkResult result = api().vkCreateComputePipelines(device, nullptr, 1, &request, nullptr, &pipeline.handle);
      result < 0)
    throw RowFailure(Status::compile_error,
                     fmt::format("the driver could not compile the shader (VkResult {})", static_cast<int>(result)));
}

}  // namespace warpsweep::vulkan
