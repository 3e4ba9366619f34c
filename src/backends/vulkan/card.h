#pragma once

#include <array>
#include <list>
#include <optional>

#include "backends/seam/shader_interface.h"
#include "backends/vulkan/api.h"

namespace warpsweep::vulkan {

// A physical device, and what it can do.
class Card {
 public:
  explicit Card(VkPhysicalDevice physical);
  Card(const Card&) = delete;  // Its structs point to each other.
  Card& operator=(const Card&) = delete;
  ~Card() = default;

  bool has_extension(const std::string& name) const;
  std::string lack_for(std::uint32_t capability) const;  // The feature that SPIR-V's capability needs and it lacks.

  // With all the features that a shader may want. It is opened on the first call, and stays open.
  VkDevice device();

  VkPhysicalDevice handle;
  VkPhysicalDeviceProperties properties{};
  VkPhysicalDeviceIDProperties ids{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
  VkPhysicalDeviceSubgroupProperties subgroup{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
  VkPhysicalDeviceMaintenance3Properties sizes{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES};
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): the driver fills in its id.
  VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceMemoryProperties memory{};
  std::optional<std::uint32_t> queue_family;  // None where no queue computes and stamps.
  std::uint32_t stamp_bits = 0;

 private:
  // Every struct of features is a header and a row of flags.
  struct Features {
    VkStructureType type;
    void* next = nullptr;
    std::array<VkBool32, 64> flags{};
  };

  void read_properties();
  void read_features();

  std::vector<VkExtensionProperties> offered_;
  std::vector<const char*> extensions_;
  std::list<Features> features_;
  VkDevice device_ = nullptr;
};

// Those of Vulkan 1.1 or later, in the order of their ids. Throws NoDeviceError.
std::list<Card>& cards();
Card& card_at(std::int64_t index);

}  // namespace warpsweep::vulkan
