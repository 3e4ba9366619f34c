#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "backends/opencl/api.h"
#include "backends/opencl/opencl_driver.h"
#include "base/text.h"

namespace warpsweep::opencl {
namespace {

// Zero where the device does not know the query, as with another vendor's extension.
template <class Result>
Result query(const cl::Device& device, cl_device_info name) {
  Result result{};
  return clGetDeviceInfo(device(), name, sizeof result, &result, nullptr) == CL_SUCCESS ? result : Result{};
}

Vendor vendor_of(const cl::Device& device) {
  switch (device.getInfo<CL_DEVICE_VENDOR_ID>()) {
    case 0x10de:
      return Vendor::nvidia;
    case 0x1002:
      return Vendor::amd;
    case 0x8086:
      return Vendor::intel;
    default:
      return Vendor::other;
  }
}

void add_vendor_facts(const cl::Device& device, DeviceInfo& info) {
  const auto major = query<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV);
  if (info.vendor == Vendor::nvidia && major > 0) {
    info.architecture = fmt::format("sm_{}{}", major, query<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
    info.warp_size = query<cl_uint>(device, CL_DEVICE_WARP_SIZE_NV);
  } else if (info.vendor == Vendor::amd) {
    if (info.name.starts_with("gfx")) info.architecture = info.name.substr(0, info.name.find(':'));
    info.warp_size = query<cl_uint>(device, CL_DEVICE_WAVEFRONT_WIDTH_AMD);
  }
  const auto uuid = query<std::array<unsigned char, CL_UUID_SIZE_KHR>>(device, CL_DEVICE_UUID_KHR);
  if (uuid != decltype(uuid){}) info.uuid = fmt::format("{:02x}", fmt::join(uuid, ""));
}

DeviceInfo describe_device(const cl::Device& device, std::int64_t index) {
  const auto size = [](auto number) { return static_cast<std::int64_t>(number); };
  const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
  const std::string extensions = device.getInfo<CL_DEVICE_EXTENSIONS>();
  DeviceInfo info{
      .id = fmt::format("opencl:{}", index), .index = index, .name = trimmed(device.getInfo<CL_DEVICE_NAME>())};
  // Oclgrind claims every type at once.
  info.is_gpu = (device.getInfo<CL_DEVICE_TYPE>() & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU)) == CL_DEVICE_TYPE_GPU;
  info.vendor = info.is_gpu ? vendor_of(device) : Vendor::other;
  info.driver = fmt::format("{} {}", platform.getInfo<CL_PLATFORM_NAME>(), device.getInfo<CL_DRIVER_VERSION>());
  info.compiler = trimmed(platform.getInfo<CL_PLATFORM_VERSION>());
  info.units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
  info.clock_mhz = device.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>();
  info.max_threads = size(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>());
  const auto sizes = device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
  info.max_work_group = {{size(sizes.at(0)), size(sizes.at(1)), size(sizes.at(2))}};
  info.max_groups = {{INT32_MAX, INT32_MAX, INT32_MAX}};  // OpenCL states no limit.
  info.memory_bytes = size(device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>());
  info.max_buffer_bytes = size(device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>());
  info.cache_bytes = size(device.getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>());
  info.shared_bytes = size(device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>());
  info.constant_bytes = size(device.getInfo<CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE>());
  info.has_textures = device.getInfo<CL_DEVICE_IMAGE_SUPPORT>() != CL_FALSE;
  info.max_texture = {
      {size(device.getInfo<CL_DEVICE_IMAGE2D_MAX_WIDTH>()), size(device.getInfo<CL_DEVICE_IMAGE2D_MAX_HEIGHT>()), 1}};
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
