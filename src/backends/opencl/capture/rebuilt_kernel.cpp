#include "backends/opencl/capture/rebuilt_kernel.h"

#include <map>
#include <mutex>
#include <tuple>

namespace warpsweep::opencl {
namespace {

// A program keeps its context alive, so no other gets that handle. One that failed to build gives no kernel.
cl_program program_for(const capture::Rebuild& rebuild, cl_context context, cl_device_id device) {
  static std::mutex mutex;
  static auto& programs = *new std::map<std::tuple<const capture::Rebuild*, cl_context, cl_device_id>, cl_program>;
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = programs.try_emplace({&rebuild, context, device});
  if (!is_new) return entry->second;
  const char* source = rebuild.source.c_str();
  entry->second = below->clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  below->clBuildProgram(entry->second, 1, &device, (rebuild.options + " -cl-kernel-arg-info").c_str(), nullptr,
                        nullptr);
  return entry->second;
}

}  // namespace

cl_int enqueue_rebuilt(EnqueuedLaunch launch, const capture::Rebuild& rebuild, const capture::Geometry& sizes,
                       const std::vector<SetArgument>& arguments, cl_event* event) {
  cl_int status = CL_SUCCESS;
  const auto name = ask<std::string>(below->clGetKernelInfo, launch.kernel, CL_KERNEL_FUNCTION_NAME);
  launch.kernel = below->clCreateKernel(program_for(rebuild, launch.context(), launch.device()), name.c_str(), &status);
  if (status != CL_SUCCESS) return status;
  for (cl_uint i = 0; i < arguments.size() && status == CL_SUCCESS; ++i) {
    const SetArgument& argument = arguments[i];
    status = argument.is_svm ? CL_INVALID_ARG_VALUE
                             : below->clSetKernelArg(launch.kernel, i, argument.bytes,
                                                     argument.value.empty() ? nullptr : argument.value.data());
  }
  if (status == CL_SUCCESS) status = launch.enqueue(sizes, arguments, event);
  below->clReleaseKernel(launch.kernel);
  return status;
}

}  // namespace warpsweep::opencl
