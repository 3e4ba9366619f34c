#include "backends/opencl/api.h"

#include <fmt/format.h>

#include <map>

#include "backends/seam/device.h"
#include "base/text.h"

namespace warpsweep::opencl {

std::vector<cl::Device> all_devices() {
  cl_uint platform_count = 0;
  if (clGetPlatformIDs(0, nullptr, &platform_count) != CL_SUCCESS || platform_count == 0) return {};
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<cl::Device> all;
  for (const cl::Platform& platform : platforms) {
    cl_uint count = 0;
    if (clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) continue;
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    all.insert(all.end(), devices.begin(), devices.end());
  }
  return all;
}

cl::Device device_of(const DeviceInfo& info) {
  const std::vector<cl::Device> all = all_devices();
  if (info.index < std::ssize(all) && trimmed(all[info.index].getInfo<CL_DEVICE_NAME>()) == info.name)
    return all[info.index];
  throw RowFailure(Status::fault, fmt::format("the driver no longer offers {}", info.name));
}

void fail(const cl::Error& error) {
  struct Meaning {
    const char* text;
    Status status;
  };
  static const std::map<cl_int, Meaning> meanings{
      {CL_MEM_OBJECT_ALLOCATION_FAILURE, {"out of device memory", Status::skipped}},
      {CL_OUT_OF_HOST_MEMORY, {"out of host memory", Status::skipped}},
      {CL_INVALID_BUFFER_SIZE, {"the buffer is too large", Status::skipped}},
      {CL_INVALID_WORK_GROUP_SIZE, {"this kernel cannot run with this work-group", Status::skipped}},
      {CL_INVALID_WORK_ITEM_SIZE, {"this device cannot run this work-group", Status::skipped}},
      {CL_INVALID_GLOBAL_WORK_SIZE, {"the grid is too large", Status::skipped}},
      {CL_IMAGE_FORMAT_NOT_SUPPORTED, {"this device has no texture of this type", Status::skipped}},
      {CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, {"this device has no texture of this type", Status::skipped}},
      {CL_INVALID_IMAGE_SIZE, {"the texture is too large", Status::skipped}},
      {CL_INVALID_ARG_SIZE, {"an argument's size differs from its parameter's", Status::compile_error}},
      {CL_INVALID_BUILD_OPTIONS, {"the compiler refuses the options", Status::compile_error}},
      {CL_OUT_OF_RESOURCES, {"the kernel faulted or ran out of resources", Status::fault}},
  };
  const Meaning meaning =
      meanings.contains(error.err()) ? meanings.at(error.err()) : Meaning{"the device failed", Status::fault};
  const std::string message = fmt::format("{} (error {} from {})", meaning.text, error.err(), error.what());
  if (error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE || error.err() == CL_OUT_OF_HOST_MEMORY)
    throw OutOfMemory(message);
  throw RowFailure(meaning.status, message);
}

}  // namespace warpsweep::opencl
