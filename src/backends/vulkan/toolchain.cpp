#include <map>

#include "backends/glsl/compiler.h"
#include "backends/vulkan/pipeline.h"
#include "backends/vulkan/runtime.h"

namespace warpsweep::vulkan {
namespace {

template <class Function>
Function extension_function(Card& card, const char* name) {
  return reinterpret_cast<Function>(api().vkGetDeviceProcAddr(card.device(), name));
}

// By the names of NVIDIA's driver, then of Mesa's and AMD's for AMD. NVIDIA's "Local Memory Size" is not to be trusted.
void add_statistics(CompiledKernel& kernel, Card& card, const VkPipelineExecutableInfoKHR& executable) {
  static const std::map<std::string, std::optional<std::int64_t> CompiledKernel::*> fields{
      {"Register Count", &CompiledKernel::registers},      {"Shared Memory Size", &CompiledKernel::shared_bytes},
      {"Stack Size", &CompiledKernel::stack_bytes},        {"VGPRs", &CompiledKernel::registers},
      {"SGPRs", &CompiledKernel::scalar_registers},        {"LDS size", &CompiledKernel::shared_bytes},
      {"Spilled VGPRs", &CompiledKernel::spill_bytes},     {"numUsedVgprs", &CompiledKernel::registers},
      {"numUsedSgprs", &CompiledKernel::scalar_registers}, {"ldsUsageSizeInBytes", &CompiledKernel::shared_bytes}};
  const auto ask =
      extension_function<PFN_vkGetPipelineExecutableStatisticsKHR>(card, "vkGetPipelineExecutableStatisticsKHR");
  for (const auto& statistic :
       listed_by(VkPipelineExecutableStatisticKHR{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR}, ask,
                 card.device(), &executable)) {
    const std::string name = statistic.name;
    if (fields.contains(name)) kernel.*fields.at(name) = statistic.value.i64 * (name == "Spilled VGPRs" ? 4 : 1);
  }
  constexpr std::int64_t whole_scalar_file = 128;  // Every wave on RDNA gets it, and Mesa reports that.
  if (kernel.scalar_registers == whole_scalar_file) kernel.scalar_registers.reset();
}

// Drivers list their forms of the code from the highest level to the lowest.
std::string lowest_listing(Card& card, const VkPipelineExecutableInfoKHR& executable) {
  const auto ask = extension_function<PFN_vkGetPipelineExecutableInternalRepresentationsKHR>(
      card, "vkGetPipelineExecutableInternalRepresentationsKHR");
  auto forms = listed_by(
      VkPipelineExecutableInternalRepresentationKHR{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR},
      ask, card.device(), &executable);
  if (forms.empty() || forms.back().isText == VK_FALSE) return "";
  std::string text(forms.back().dataSize, '\0');
  forms.back().pData = text.data();
  auto count = static_cast<std::uint32_t>(forms.size());
  ask(card.device(), &executable, &count, forms.data());
  return text.substr(0, text.find('\0'));
}

// On RDNA, Mesa compiles small groups for half of the size that the device states.
std::uint32_t sub_group_size_of(Card& card, VkPipeline pipeline) {
  const auto ask =
      extension_function<PFN_vkGetPipelineExecutablePropertiesKHR>(card, "vkGetPipelineExecutablePropertiesKHR");
  const VkPipelineInfoKHR which{VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, nullptr, pipeline};
  const auto all = listed_by(VkPipelineExecutablePropertiesKHR{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR},
                             ask, card.device(), &which);
  return all.empty() || all.front().subgroupSize == 0 ? card.subgroup.subgroupSize : all.front().subgroupSize;
}

// The driver's own compile tells the registers.
CompiledProgram compile_for_card(const Program& program, const DeviceInfo& target,
                                 const std::string& /*scratch_prefix*/) {
  CompiledProgram compiled = glsl::compile(program, glsl::Values::as_declared);
  if (!program.needs_report) return compiled;
  Card& card = card_at(target.index);
  const bool tells = card.has_extension(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
  constexpr VkPipelineCreateFlags telling =
      VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR | VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
  auto kernel = compiled.kernels.begin();
  for (const glsl::Spirv& code : glsl::modules_in(compiled.binary)) {
    const ComputePipeline made(card, code, tells ? telling : 0);
    const VkPipelineExecutableInfoKHR executable{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, nullptr,
                                                 made.pipeline.handle};
    if (tells) {
      kernel->driver_assembly = lowest_listing(card, executable);
      add_statistics(*kernel, card, executable);
      kernel->sub_group_size = sub_group_size_of(card, made.pipeline.handle);
    }
    ++kernel;
  }
  return compiled;
}

}  // namespace

Toolchain toolchain() {
  return {.name = "glslang",
          .opens_device = true,
          .compiles_per_opening = 16,
          .serves = [](const DeviceInfo& target) { return !target.id.empty(); },
          .identify = [](const DeviceInfo& /*target*/) { return glsl::compiler_version(); },
          .compile = compile_for_card};
}

}  // namespace warpsweep::vulkan
