#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_layer.h>

#include <span>

#include "capture/kernel_record.h"

namespace warpsweep::opencl {

// The driver, or the next layer.
inline const cl_icd_dispatch* below = nullptr;

// Appended to the program's options, so that the driver tells the names and types of arguments.
constexpr std::string_view argument_info_option = " -cl-kernel-arg-info";

// As the program last set it.
struct SetArgument {
  std::size_t bytes = 0;
  std::vector<std::uint8_t> value;
  bool is_svm = false;
};

struct EnqueuedLaunch {
  cl_command_queue queue;
  cl_kernel kernel;
  std::span<const std::size_t> offset;  // Each of these is empty where the program gave none.
  std::span<const std::size_t> global_size;
  std::span<const std::size_t> work_group;
  std::span<const cl_event> waits_for;
};

capture::KernelRecord& record_of(const EnqueuedLaunch& launch);
capture::RecordedLaunch outline_of(const EnqueuedLaunch& launch);

// Saves a launch's code, and its buffers before and after. It waits for the queue, and throws capture::Refusal.
class LaunchSaver {
 public:
  LaunchSaver(const EnqueuedLaunch& launch, const capture::KernelRecord& record, capture::RecordedLaunch& recorded)
      : launch_(launch), record_(record), recorded_(recorded) {}

  void save_before(const std::vector<SetArgument>& arguments);
  void save_after() const { save_buffers(true); }

 private:
  void describe_argument(cl_uint index, const SetArgument& set);
  void save_buffers(bool is_after) const;

  const EnqueuedLaunch& launch_;
  const capture::KernelRecord& record_;
  capture::RecordedLaunch& recorded_;
  std::vector<cl_mem> buffers_;  // One for each argument, or null.
};

}  // namespace warpsweep::opencl
