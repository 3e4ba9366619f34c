#include "backends/vulkan/card.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <spirv_cross/spirv.hpp>

#include "base/error.h"

namespace warpsweep::vulkan {
namespace {

struct Feature {
  std::uint32_t capability;
  const char* extension;  // Null for the core of Vulkan 1.1.
  VkStructureType type;
  std::size_t flag;
  const char* name;
};

// clang-format off
#define WARPSWEEP_FEATURE(capability, extension, type, Struct, flag) \
  {spv::Capability##capability, extension, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type, \
   (offsetof(VkPhysicalDevice##Struct, flag) - sizeof(VkBaseOutStructure)) / sizeof(VkBool32), #flag}

constexpr auto wanted_features = std::to_array<Feature>({
    WARPSWEEP_FEATURE(Float64, nullptr, FEATURES_2, Features2, features.shaderFloat64),
    WARPSWEEP_FEATURE(Int64, nullptr, FEATURES_2, Features2, features.shaderInt64),
    WARPSWEEP_FEATURE(Int16, nullptr, FEATURES_2, Features2, features.shaderInt16),
    WARPSWEEP_FEATURE(StorageImageExtendedFormats, nullptr, FEATURES_2, Features2, features.shaderStorageImageExtendedFormats),
    WARPSWEEP_FEATURE(StorageImageReadWithoutFormat, nullptr, FEATURES_2, Features2, features.shaderStorageImageReadWithoutFormat),
    WARPSWEEP_FEATURE(StorageImageWriteWithoutFormat, nullptr, FEATURES_2, Features2, features.shaderStorageImageWriteWithoutFormat),
    WARPSWEEP_FEATURE(StorageBuffer16BitAccess, nullptr, 16BIT_STORAGE_FEATURES, 16BitStorageFeatures, storageBuffer16BitAccess),
    WARPSWEEP_FEATURE(StoragePushConstant16, nullptr, 16BIT_STORAGE_FEATURES, 16BitStorageFeatures, storagePushConstant16),
    WARPSWEEP_FEATURE(StorageBuffer8BitAccess, "VK_KHR_8bit_storage", 8BIT_STORAGE_FEATURES, 8BitStorageFeatures, storageBuffer8BitAccess),
    WARPSWEEP_FEATURE(Float16, "VK_KHR_shader_float16_int8", SHADER_FLOAT16_INT8_FEATURES, ShaderFloat16Int8Features, shaderFloat16),
    WARPSWEEP_FEATURE(Int8, "VK_KHR_shader_float16_int8", SHADER_FLOAT16_INT8_FEATURES, ShaderFloat16Int8Features, shaderInt8),
    WARPSWEEP_FEATURE(Int64Atomics, "VK_KHR_shader_atomic_int64", SHADER_ATOMIC_INT64_FEATURES, ShaderAtomicInt64Features, shaderBufferInt64Atomics),
    WARPSWEEP_FEATURE(AtomicFloat32AddEXT, "VK_EXT_shader_atomic_float", SHADER_ATOMIC_FLOAT_FEATURES_EXT, ShaderAtomicFloatFeaturesEXT, shaderBufferFloat32AtomicAdd),
    WARPSWEEP_FEATURE(VulkanMemoryModel, "VK_KHR_vulkan_memory_model", VULKAN_MEMORY_MODEL_FEATURES, VulkanMemoryModelFeatures, vulkanMemoryModel),
    WARPSWEEP_FEATURE(ShaderClockKHR, "VK_KHR_shader_clock", SHADER_CLOCK_FEATURES_KHR, ShaderClockFeaturesKHR, shaderSubgroupClock),
    WARPSWEEP_FEATURE(CooperativeMatrixNV, "VK_NV_cooperative_matrix", COOPERATIVE_MATRIX_FEATURES_NV, CooperativeMatrixFeaturesNV, cooperativeMatrix),
#ifdef VK_KHR_cooperative_matrix
    WARPSWEEP_FEATURE(CooperativeMatrixKHR, "VK_KHR_cooperative_matrix", COOPERATIVE_MATRIX_FEATURES_KHR, CooperativeMatrixFeaturesKHR, cooperativeMatrix),
#endif
    // No capability asks for these.
    WARPSWEEP_FEATURE(Max, "VK_EXT_scalar_block_layout", SCALAR_BLOCK_LAYOUT_FEATURES, ScalarBlockLayoutFeatures, scalarBlockLayout),
    WARPSWEEP_FEATURE(Max, "VK_KHR_shader_subgroup_extended_types", SHADER_SUBGROUP_EXTENDED_TYPES_FEATURES, ShaderSubgroupExtendedTypesFeatures, shaderSubgroupExtendedTypes),
    WARPSWEEP_FEATURE(Max, "VK_KHR_pipeline_executable_properties", PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR, PipelineExecutablePropertiesFeaturesKHR, pipelineExecutableInfo)});
// clang-format on

std::list<Card> find_cards() {
  const VkApplicationInfo application{
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pApplicationName = "warpsweep", .apiVersion = VK_API_VERSION_1_1};
  const VkInstanceCreateInfo request{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  VkInstance instance = nullptr;
  if (api().vkCreateInstance(&request, nullptr, &instance) != VK_SUCCESS) throw NoDeviceError("no driver answers");
  std::list<Card> found;
  for (VkPhysicalDevice physical : listed_by(VkPhysicalDevice{}, api().vkEnumeratePhysicalDevices, instance)) {
    VkPhysicalDeviceProperties properties{};
    api().vkGetPhysicalDeviceProperties(physical, &properties);
    if (properties.apiVersion >= VK_API_VERSION_1_1) found.emplace_back(physical);
  }
  return found;
}

}  // namespace

Card::Card(VkPhysicalDevice physical)
    : handle(physical),
      offered_(listed_by(VkExtensionProperties{}, api().vkEnumerateDeviceExtensionProperties, physical, nullptr)) {
  read_properties();
  read_features();
  const auto families = listed_by(VkQueueFamilyProperties{}, api().vkGetPhysicalDeviceQueueFamilyProperties, handle);
  for (std::uint32_t i = 0; i < families.size(); ++i) {
    const VkQueueFlags flags = families[i].queueFlags;
    if ((flags & VK_QUEUE_COMPUTE_BIT) == 0 || families[i].timestampValidBits == 0) continue;
    // NVIDIA's cards start groups more slowly from a queue that also draws.
    if (queue_family && (flags & VK_QUEUE_GRAPHICS_BIT) != 0) continue;
    queue_family = i;
    stamp_bits = families[i].timestampValidBits;
  }
}

void Card::read_properties() {
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &ids};
  ids.pNext = &subgroup;
  subgroup.pNext = &sizes;
  sizes.pNext = has_extension(VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME) ? &driver : nullptr;
  api().vkGetPhysicalDeviceProperties2(handle, &all);
  properties = all.properties;
  api().vkGetPhysicalDeviceMemoryProperties(handle, &memory);
}

void Card::read_features() {
  for (const Feature& feature : wanted_features) {
    if (feature.extension != nullptr && !has_extension(feature.extension)) continue;
    if (std::ranges::count(features_, feature.type, &Features::type) > 0) continue;
    Features* const last = features_.empty() ? nullptr : &features_.back();
    Features& added = features_.emplace_back(Features{feature.type});
    if (last) last->next = &added;
    if (feature.extension) extensions_.push_back(feature.extension);
  }
  // These have no features.
  for (const char* name : {"VK_EXT_shader_subgroup_ballot", "VK_EXT_shader_subgroup_vote"}) {
    if (has_extension(name)) extensions_.push_back(name);
  }
  auto* const all = reinterpret_cast<VkPhysicalDeviceFeatures2*>(&features_.front());
  api().vkGetPhysicalDeviceFeatures2(handle, all);
  all->features.robustBufferAccess = VK_FALSE;  // It costs time, and hides what the guard zones would show.
}

bool Card::has_extension(const std::string& name) const {
  return std::ranges::any_of(offered_, [&](const VkExtensionProperties& each) { return name == each.extensionName; });
}

std::string Card::lack_for(std::uint32_t capability) const {
  // The capabilities of subgroups come in the order of their flags.
  if (capability >= spv::CapabilityGroupNonUniform && capability <= spv::CapabilityGroupNonUniformQuad)
    return (subgroup.supportedOperations >> (capability - spv::CapabilityGroupNonUniform) & 1U) != 0
               ? ""
               : "one kind of subgroup operation";
  const auto* const feature = std::ranges::find(wanted_features, capability, &Feature::capability);
  if (feature == wanted_features.end()) return "";
  const auto own = std::ranges::find(features_, feature->type, &Features::type);
  const std::string name = feature->name;
  return own != features_.end() && own->flags.at(feature->flag) == VK_TRUE ? "" : name.substr(name.find('.') + 1);
}

VkDevice Card::device() {
  if (device_) return device_;
  constexpr float priority = 1;
  const VkDeviceQueueCreateInfo queue{
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, queue_family.value_or(0), 1, &priority};
  const VkDeviceCreateInfo request{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                   .pNext = &features_.front(),
                                   .queueCreateInfoCount = 1,
                                   .pQueueCreateInfos = &queue,
                                   .enabledExtensionCount = static_cast<std::uint32_t>(extensions_.size()),
                                   .ppEnabledExtensionNames = extensions_.data()};
  check(api().vkCreateDevice(handle, &request, nullptr, &device_), "vkCreateDevice");
  return device_;
}

std::list<Card>& cards() {
  static std::list<Card> all = find_cards();
  return all;
}

Card& card_at(std::int64_t index) {
  if (index >= std::ssize(cards())) throw NoDeviceError(fmt::format("Vulkan no longer lists device {}", index));
  return *std::next(cards().begin(), index);
}

}  // namespace warpsweep::vulkan
