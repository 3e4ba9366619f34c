#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_layer.h>

#include <cstring>
#include <span>

#include "capture/held_launch.h"
#include "capture/kernel_record.h"

namespace warpsweep::opencl {

// The driver, or the next layer.
inline const cl_icd_dispatch* below = nullptr;

// Appended to the program's options, so that the driver tells the names and types of arguments.
constexpr std::string_view argument_info_option = " -cl-kernel-arg-info";

// What one of the clGet...Info functions gives; zero or empty where it fails.
template <class Answer>
Answer ask(auto function, auto... question) {
  Answer answer{};
  if constexpr (std::same_as<Answer, std::string>) {
    std::size_t bytes = 0;
    function(question..., 0, nullptr, &bytes);
    answer.resize(bytes);
    function(question..., bytes, answer.data(), nullptr);
    answer.resize(std::strlen(answer.c_str()));
  } else {
    function(question..., sizeof(Answer), static_cast<void*>(&answer), nullptr);  // NOLINT(bugprone-sizeof-expression)
  }
  return answer;
}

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
  std::string source() const;
  capture::RecordedLaunch outline() const;
  capture::KernelRecord& record() const;

  // With other sizes. The kernel's local arguments grow with the group for this launch alone.
  cl_int enqueue(const capture::Geometry& sizes, const std::vector<SetArgument>& arguments, cl_event* event) const;
};

std::optional<std::uint64_t> time_ns_of(cl_event ended);

}  // namespace warpsweep::opencl
