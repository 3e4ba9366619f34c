#include "backends/vulkan/card.h"

#include <fmt/format.h>

#include <algorithm>
#include <spirv_cross/spirv.hpp>

#include "backends/vulkan/features.h"
#include "base/error.h"
#include "base/invariant.h"

namespace warpsweep::vulkan {
namespace {

// Later versions of SPIR-V need it. A card may have less.
constexpr std::uint32_t newest_api = VK_MAKE_API_VERSION(0, 1, 3, 0);

std::list<Card> find_cards() {
  const VkApplicationInfo application{
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pApplicationName = "warpsweep", .apiVersion = newest_api};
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
  for (const Feature& feature : wanted_features()) {
    if (feature.extension != nullptr && !has_extension(feature.extension)) continue;
    const auto is_named = [&](std::string_view name) { return name == feature.extension; };
    if (feature.extension && std::ranges::none_of(extensions_, is_named)) extensions_.push_back(feature.extension);
    if (!feature.name || std::ranges::count(features_, feature.type, &Features::type) > 0) continue;
    Features* const last = features_.empty() ? nullptr : &features_.back();
    Features& added = features_.emplace_back(Features{feature.type});
    if (last) last->next = &added;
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
  const auto feature = std::ranges::find(wanted_features(), capability, &Feature::capability);
  // What a driver does with a capability that was not enabled is undefined.
  if (feature == wanted_features().end()) return fmt::format("SPIR-V's capability {}", capability);
  if (!feature->name) return !feature->extension || has_extension(feature->extension) ? "" : feature->extension;
  const auto own = std::ranges::find(features_, feature->type, &Features::type);
  const std::string name = feature->name;
  return own != features_.end() && own->flags.at(feature->flag) == VK_TRUE ? "" : name.substr(name.find('.') + 1);
}

VkDevice Card::device() {
  if (device_) return device_;
  constexpr float priority = 1;
  const VkDeviceQueueCreateInfo queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      nullptr,
                                      0,
                                      present(queue_family, "only a card with a queue is opened"),
                                      1,
                                      &priority};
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
