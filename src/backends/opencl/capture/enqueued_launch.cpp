#include "backends/opencl/capture/enqueued_launch.h"

#include <algorithm>

namespace warpsweep::opencl {
namespace {

cl_program program_of(cl_kernel kernel) { return ask<cl_program>(below->clGetKernelInfo, kernel, CL_KERNEL_PROGRAM); }

void size_local_arguments(cl_kernel kernel, const std::vector<SetArgument>& arguments, std::size_t growth) {
  for (cl_uint i = 0; i < arguments.size(); ++i) {
    const auto space = ask<cl_uint>(below->clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    if (space == CL_KERNEL_ARG_ADDRESS_LOCAL || (space == 0 && arguments[i].value.empty() && !arguments[i].is_svm))
      below->clSetKernelArg(kernel, i, growth * arguments[i].bytes, nullptr);
  }
}

}  // namespace

cl_context EnqueuedLaunch::context() const {
  return ask<cl_context>(below->clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
}

cl_device_id EnqueuedLaunch::device() const {
  return ask<cl_device_id>(below->clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
}

std::shared_ptr<const ProgramSource> EnqueuedLaunch::source() const { return source_of(program_of(kernel), device()); }

std::string EnqueuedLaunch::binary() const { return binary_of(program_of(kernel), device()); }

capture::RecordedLaunch EnqueuedLaunch::outline() const {
  const auto name = ask<std::string>(below->clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
  capture::RecordedLaunch launch{.backend = "opencl",
                                 .device = ask<std::string>(below->clGetDeviceInfo, device(), CL_DEVICE_NAME),
                                 .name = name,
                                 .full_name = name,
                                 .kernel = name,
                                 .geometry = geometry};
  if (offset) std::copy_n(offset, geometry.dimensions, launch.grid_offset.begin());
  return launch;
}

capture::KernelRecord& EnqueuedLaunch::record() const {
  return capture::KernelRecord::of(outline(), source()->fingerprint);
}

cl_int EnqueuedLaunch::enqueue(const capture::Geometry& sizes, const std::vector<SetArgument>& arguments,
                               cl_event* event) const {
  std::array<std::size_t, 3> threads{};
  std::array<std::size_t, 3> work_group{};
  std::ranges::copy(sizes.threads, threads.begin());
  if (sizes.work_group) std::ranges::copy(*sizes.work_group, work_group.begin());
  const std::int64_t growth = capture::shared_growth(geometry, sizes);
  if (growth > 1) size_local_arguments(kernel, arguments, growth);
  const cl_int status = below->clEnqueueNDRangeKernel(queue, kernel, sizes.dimensions, offset, threads.data(),
                                                      sizes.work_group ? work_group.data() : nullptr, waits_for.size(),
                                                      waits_for.data(), event);
  if (growth > 1) size_local_arguments(kernel, arguments, 1);
  return status;
}

std::optional<std::uint64_t> time_ns_of(cl_event ended) {
  const auto start_ns = ask<cl_ulong>(below->clGetEventProfilingInfo, ended, CL_PROFILING_COMMAND_START);
  const auto end_ns = ask<cl_ulong>(below->clGetEventProfilingInfo, ended, CL_PROFILING_COMMAND_END);
  return end_ns > 0 && end_ns >= start_ns ? std::optional(end_ns - start_ns) : std::nullopt;
}

}  // namespace warpsweep::opencl
