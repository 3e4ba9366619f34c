// Preloaded, it makes PoCL's device pass for a vendor's card.
//   FAKE_0x1001 and so on   the answer to that device query, as hexadecimal bytes
//   FAKE_PLATFORM           the platform's name
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <cstring>
#include <sstream>

#include "fake.h"

namespace {

template <class Function>
Function* real(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

cl_int answer(const std::string& bytes, std::size_t room, void* place, std::size_t* size) {
  if (place && room < bytes.size()) return CL_INVALID_VALUE;
  if (place) std::memcpy(place, bytes.data(), bytes.size());
  if (size) *size = bytes.size();
  return CL_SUCCESS;
}

std::string replaced(std::string text, const std::string& part, const std::string& replacement) {
  const std::size_t at = text.find(part);
  return at == std::string::npos ? text : text.replace(at, part.size(), replacement);
}

}  // namespace

// NOLINTBEGIN(readability-*): the names and signatures are Khronos's
extern "C" {

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info query, size_t room, void* place, size_t* size) {
  std::ostringstream name;
  name << "0x" << std::hex << query;
  const std::string digits = setting(name.str());
  std::string bytes;
  for (std::size_t i = 0; i < digits.size(); i += 2)
    bytes += static_cast<char>(std::stoi(digits.substr(i, 2), nullptr, 16));
  return bytes.empty() ? real(clGetDeviceInfo, __func__)(device, query, room, place, size)
                       : answer(bytes, room, place, size);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info query, size_t room, void* place, size_t* size) {
  if (query == CL_PLATFORM_NAME) return answer(setting("PLATFORM") + '\0', room, place, size);
  return real(clGetPlatformInfo, __func__)(platform, query, room, place, size);
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                           void(CL_CALLBACK* notify)(const char*, const void*, size_t, void*), void* data,
                           cl_int* error) {
  if (claim_card()) return real(clCreateContext, __func__)(properties, count, devices, notify, data, error);
  *error = CL_INVALID_DEVICE;
  return nullptr;
}

// Only as NVIDIA's platform does it take NVIDIA's option, and leave out the kernels in PTX.
cl_program clCreateProgramWithSource(cl_context context, cl_uint, const char** texts, const size_t*, cl_int* error) {
  const std::string text =
      setting("PLATFORM") == "NVIDIA CUDA"
          ? replaced(texts[0], "#define WS_NVIDIA 1", "kernel void ws_watch(global uint* f, uint d) {}")
          : texts[0];
  const char* start = text.c_str();
  return real(clCreateProgramWithSource, __func__)(context, 1, &start, nullptr, error);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void(CL_CALLBACK* notify)(cl_program, void*), void* data) {
  const std::string taken =
      setting("PLATFORM") == "NVIDIA CUDA" ? replaced(options, "-cl-nv-verbose -nv-line-info", "") : options;
  return real(clBuildProgram, __func__)(program, count, devices, taken.c_str(), notify, data);
}
}
// NOLINTEND(readability-*)
