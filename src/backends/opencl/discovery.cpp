#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "backends/opencl/api.h"
#include "backends/opencl/runtime.h"
#include "base/text.h"

namespace warpsweep::opencl {
namespace {

// Queries that older or newer headers lack.
constexpr cl_device_info host_unified_memory = 0x1035;
constexpr cl_device_info amd_topology = 0x4037;
constexpr cl_device_info amd_max_threads = 0x4031;
constexpr cl_device_info intel_execution_units_per_core = 0x4254;
constexpr cl_device_info pci_bus_info = 0x410f;

// Zero where the device does not know the query, as with another vendor's extension.
template <class Result>
Result query(const cl::Device& device, cl_device_info name) {
  Result result{};
  return clGetDeviceInfo(device(), name, sizeof result, &result, nullptr) == CL_SUCCESS ? result : Result{};
}

std::int64_t as_signed(auto number) { return static_cast<std::int64_t>(number); }

Vendor vendor_of(const cl::Device& device, const cl::Platform& platform) {
  switch (device.getInfo<CL_DEVICE_VENDOR_ID>()) {
    case 0x10de:  // PoCL and Mesa drive these cards too, without NVIDIA's options and PTX.
      return platform.getInfo<CL_PLATFORM_NAME>().starts_with("NVIDIA") ? Vendor::nvidia : Vendor::other;
    case 0x1002:
      return Vendor::amd;
    case 0x8086:
      return Vendor::intel;
    default:
      return Vendor::other;
  }
}

// Tells cards apart where the driver gives no UUID. Empty where it gives no address either.
std::string bus_address(const cl::Device& device) {
  if (const auto pci = query<std::array<cl_uint, 4>>(device, pci_bus_info); pci != decltype(pci){})
    return fmt::format("pci-{:04x}:{:02x}:{:02x}.{}", pci[0], pci[1], pci[2], pci[3]);
  constexpr unsigned char on_pcie = 1;
  const auto topology = query<std::array<unsigned char, 24>>(device, amd_topology);
  return topology[0] == on_pcie ? fmt::format("pci-0000:{:02x}:{:02x}.{}", topology[21], topology[22], topology[23])
                                : "";
}

void add_vendor_facts(const cl::Device& device, DeviceInfo& info) {
  const auto major = query<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV);
  if (info.vendor == Vendor::nvidia && major > 0) {
    info.architecture = fmt::format("sm_{}{}", major, query<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
    info.warp_size = query<cl_uint>(device, CL_DEVICE_WARP_SIZE_NV);
    info.has_watchdog = query<cl_bool>(device, CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV) != CL_FALSE;
    info.cache_bytes = 0;  // It states a fraction of the real size.
  } else if (info.vendor == Vendor::amd) {
    if (info.name.starts_with("gfx")) info.architecture = info.name.substr(0, info.name.find(':'));
    info.warp_size = query<cl_uint>(device, CL_DEVICE_WAVEFRONT_WIDTH_AMD);
    // The ordinary limit is that of a kernel without reqd_work_group_size.
    info.max_threads = std::max(info.max_threads, as_signed(query<std::size_t>(device, amd_max_threads)));
    info.cache_bytes = 0;  // It states the first level's size.
  } else if (info.vendor == Vendor::intel) {
    // It counts execution units, of which a group can use all in one Xe-core.
    info.units /= std::max<cl_uint>(query<cl_uint>(device, intel_execution_units_per_core), 1);
  }
  const auto uuid = query<std::array<unsigned char, CL_UUID_SIZE_KHR>>(device, CL_DEVICE_UUID_KHR);
  if (uuid != decltype(uuid){}) info.uuid = fmt::format("{:02x}", fmt::join(uuid, ""));
  if (info.uuid.empty() && info.is_gpu) info.uuid = bus_address(device);
}

DeviceInfo describe_device(const cl::Device& device, std::int64_t index) {
  const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
  const std::string extensions = device.getInfo<CL_DEVICE_EXTENSIONS>();
  DeviceInfo info{.id = fmt::format("opencl:{}", index),
                  .backend = "opencl",
                  .index = index,
                  .name = trimmed(device.getInfo<CL_DEVICE_NAME>())};
  // Oclgrind claims every type at once.
  info.is_gpu = (device.getInfo<CL_DEVICE_TYPE>() & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU)) == CL_DEVICE_TYPE_GPU;
  info.is_integrated = info.is_gpu && query<cl_bool>(device, host_unified_memory) != CL_FALSE;
  info.vendor = info.is_gpu ? vendor_of(device, platform) : Vendor::other;
  info.driver = fmt::format("{} {}", platform.getInfo<CL_PLATFORM_NAME>(), device.getInfo<CL_DRIVER_VERSION>());
  info.compiler = trimmed(platform.getInfo<CL_PLATFORM_VERSION>());
  info.units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
  info.clock_mhz = device.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>();
  info.max_threads = as_signed(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>());
  const auto sizes = device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
  info.max_work_group = {{as_signed(sizes.at(0)), as_signed(sizes.at(1)), as_signed(sizes.at(2))}};
  info.max_groups = {{INT32_MAX, INT32_MAX, INT32_MAX}};  // OpenCL states no limit.
  info.memory_bytes = as_signed(device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>());
  info.max_buffer_bytes = as_signed(device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>());
  info.cache_bytes = as_signed(device.getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>());
  info.shared_bytes = as_signed(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>());
  info.constant_bytes = as_signed(device.getInfo<CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE>());
  info.has_textures = device.getInfo<CL_DEVICE_IMAGE_SUPPORT>() != CL_FALSE;
  info.max_texture = {{as_signed(device.getInfo<CL_DEVICE_IMAGE2D_MAX_WIDTH>()),
                       as_signed(device.getInfo<CL_DEVICE_IMAGE2D_MAX_HEIGHT>()), 1}};
  info.has_fp16 = extensions.find("cl_khr_fp16") != std::string::npos;
  info.has_fp64 = extensions.find("cl_khr_fp64") != std::string::npos;
  info.has_pinned = info.vendor != Vendor::nvidia || extensions.find("cl_nv_create_buffer") != std::string::npos;
  info.has_managed =
      (query<cl_device_svm_capabilities>(device, CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_FINE_GRAIN_BUFFER) != 0;
  add_vendor_facts(device, info);
  return info;
}

bool nvidia_library_is_unregistered() {
  std::error_code ignored;
  return !std::filesystem::exists("/etc/OpenCL/vendors/nvidia.icd", ignored) &&
         dlopen("libnvidia-opencl.so.1", RTLD_LAZY) != nullptr;
}

}  // namespace

DeviceList list_devices() {
  DeviceList list;
  checked([&] {
    for (const cl::Device& device : all_devices())
      list.devices.push_back(describe_device(device, std::ssize(list.devices)));
  });
  if (std::ranges::count(list.devices, Vendor::nvidia, &DeviceInfo::vendor) == 0 && nvidia_library_is_unregistered()) {
    list.notes.emplace_back(
        "OpenCL: NVIDIA's library is installed but not registered. To register it, run:\n"
        "  sudo mkdir -p /etc/OpenCL/vendors && echo libnvidia-opencl.so.1 | sudo tee /etc/OpenCL/vendors/nvidia.icd");
  } else if (list.devices.empty()) {
    list.notes.emplace_back(
        "OpenCL: no device was found; install the card's driver, or pocl-opencl-icd to run on the CPU");
  }
  return list;
}

}  // namespace warpsweep::opencl
