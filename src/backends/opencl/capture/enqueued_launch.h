#pragma once

#include <span>

#include "backends/opencl/capture/programs.h"
#include "capture/held_launch.h"
#include "capture/kernel_record.h"

namespace warpsweep::opencl {

// As the program last set it.
struct SetArgument {
  std::size_t bytes = 0;
  std::vector<std::uint8_t> value;  // Empty for local memory.
  bool is_svm = false;
};

struct EnqueuedLaunch {
  cl_command_queue queue;
  cl_kernel kernel;
  const std::size_t* offset;  // May be null.
  capture::Geometry geometry;
  std::span<const cl_event> waits_for;

  cl_context context() const;
  cl_device_id device() const;
  std::shared_ptr<const ProgramSource> source() const;
  std::string binary() const;
  capture::RecordedLaunch outline() const;
  capture::KernelRecord& record() const;

  // With other sizes. The kernel's local arguments grow with the group for this launch alone.
  cl_int enqueue(const capture::Geometry& sizes, const std::vector<SetArgument>& arguments, cl_event* event) const;
};

std::optional<std::uint64_t> time_ns_of(cl_event ended);

}  // namespace warpsweep::opencl
