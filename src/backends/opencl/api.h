#pragma once

// Only this folder's sources include this header, and they compile as one unit.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <vector>

#include "plan/device_info.h"

namespace warpsweep::opencl {

// NVIDIA's binary is PTX, which is compiled again when it is loaded. Its first line carries the options there,
// or the code that runs would ignore a register cap that the log reported.
constexpr std::string_view options_comment = "// Build options: ";

// The devices of every platform, in the order of their ids.
std::vector<cl::Device> all_devices();

// Throws a RowFailure where another has taken its place, as when its driver failed to start in this process.
cl::Device device_of(const DeviceInfo& info);

// Throws the RowFailure that names the call and its code.
[[noreturn]] void fail(const cl::Error& error);

template <class Action>
auto checked(Action action) {
  try {
    return action();
  } catch (const cl::Error& error) {
    fail(error);
  }
}

}  // namespace warpsweep::opencl
