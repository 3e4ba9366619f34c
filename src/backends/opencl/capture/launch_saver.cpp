#include "backends/opencl/capture/launch_saver.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <ostream>

namespace warpsweep::opencl {
namespace {

using capture::Refusal;
using Kind = capture::RecordedArgument::Kind;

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

void require(cl_int status) {
  if (status != CL_SUCCESS) throw Refusal("the driver could not read its buffers: error " + std::to_string(status));
}

cl_device_id device_of(const EnqueuedLaunch& launch) {
  return ask<cl_device_id>(below->clGetCommandQueueInfo, launch.queue, CL_QUEUE_DEVICE);
}

cl_program program_of(const EnqueuedLaunch& launch) {
  return ask<cl_program>(below->clGetKernelInfo, launch.kernel, CL_KERNEL_PROGRAM);
}

std::string source_of(const EnqueuedLaunch& launch) {
  return ask<std::string>(below->clGetProgramInfo, program_of(launch), CL_PROGRAM_SOURCE);
}

// Through a buffer of ours, since the host may have no access to the program's.
void copy_out(cl_command_queue queue, cl_mem buffer, std::size_t bytes, std::ostream& file) {
  std::vector<char> chunk(std::min<std::size_t>(bytes, 16 << 20));
  cl_int status = CL_SUCCESS;
  const std::unique_ptr<_cl_mem, decltype(below->clReleaseMemObject)> staging(
      below->clCreateBuffer(ask<cl_context>(below->clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT), CL_MEM_READ_WRITE,
                            chunk.size(), nullptr, &status),
      below->clReleaseMemObject);
  require(status);
  for (std::size_t offset = 0; offset < bytes && file; offset += chunk.size()) {
    const std::size_t count = std::min(chunk.size(), bytes - offset);
    require(below->clEnqueueCopyBuffer(queue, buffer, staging.get(), offset, 0, count, 0, nullptr, nullptr));
    require(below->clFinish(queue));  // It may run out of order.
    require(below->clEnqueueReadBuffer(queue, staging.get(), CL_TRUE, 0, count, chunk.data(), 0, nullptr, nullptr));
    file.write(chunk.data(), static_cast<std::streamsize>(count));
  }
}

}  // namespace

capture::RecordedLaunch outline_of(const EnqueuedLaunch& launch) {
  auto options =
      ask<std::string>(below->clGetProgramBuildInfo, program_of(launch), device_of(launch), CL_PROGRAM_BUILD_OPTIONS);
  if (const std::size_t at = options.rfind(argument_info_option.substr(1)); at != std::string::npos)
    options.erase(at, argument_info_option.size() - 1);
  std::error_code ignored;
  const auto name = ask<std::string>(below->clGetKernelInfo, launch.kernel, CL_KERNEL_FUNCTION_NAME);
  return {.backend = "opencl",
          .device = ask<std::string>(below->clGetDeviceInfo, device_of(launch), CL_DEVICE_NAME),
          .name = name,
          .full_name = name,
          .kernel = name,
          .global_size = {launch.global_size.begin(), launch.global_size.end()},
          .work_group = {launch.work_group.begin(), launch.work_group.end()},
          .code_ending = ".cl",
          .options = options,
          .working_folder = std::filesystem::current_path(ignored)};
}

capture::KernelRecord& record_of(const EnqueuedLaunch& launch) {
  const capture::RecordedLaunch outline = outline_of(launch);
  return capture::KernelRecord::of(outline, outline.options + '\n' + source_of(launch));
}

void LaunchSaver::save_before(const std::vector<SetArgument>& arguments) {
  const std::string source = source_of(launch_);
  if (source.empty()) throw Refusal("the program made it from a binary, or linked it, so there is no source");
  if (std::ranges::any_of(launch_.offset, [](std::size_t offset) { return offset > 0; }))
    throw Refusal("its grid has an offset");
  for (cl_uint i = 0; i < arguments.size(); ++i) describe_argument(i, arguments[i]);
  std::uint64_t bytes = 0;
  for (const auto& argument : recorded_.arguments) bytes += argument.has_data() ? argument.bytes : 0;
  capture::KernelRecord::claim_room(bytes);
  record_.save(capture::code_file, [&](std::ostream& file) { file << source; });
  if (!launch_.waits_for.empty()) require(below->clWaitForEvents(launch_.waits_for.size(), launch_.waits_for.data()));
  save_buffers(false);
}

void LaunchSaver::describe_argument(cl_uint index, const SetArgument& set) {
  const auto text = [&](cl_kernel_arg_info what) {
    return ask<std::string>(below->clGetKernelArgInfo, launch_.kernel, index, what);
  };
  const auto space = ask<cl_uint>(below->clGetKernelArgInfo, launch_.kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
  if (space == 0) throw Refusal("the driver does not describe its arguments");
  const std::string type = text(CL_KERNEL_ARG_TYPE_NAME);
  capture::RecordedArgument& argument = recorded_.arguments.emplace_back(capture::RecordedArgument{
      Kind::value, text(CL_KERNEL_ARG_NAME), type.substr(0, type.find('*')), set.bytes, set.value});
  cl_mem& buffer = buffers_.emplace_back();
  const auto refuse = [&](const std::string& what) {
    return Refusal("its argument '" + argument.name + "' is " + what);
  };
  const auto access = ask<cl_uint>(below->clGetKernelArgInfo, launch_.kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER);
  if (access != CL_KERNEL_ARG_ACCESS_NONE || type == "sampler_t" || type == "queue_t")
    throw refuse("an image, a sampler, a pipe or a queue");
  if (set.is_svm) throw refuse("shared virtual memory");
  if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) argument.kind = Kind::shared;
  if (space != CL_KERNEL_ARG_ADDRESS_GLOBAL && space != CL_KERNEL_ARG_ADDRESS_CONSTANT) return;

  if (!set.value.empty()) std::memcpy(static_cast<void*>(&buffer), set.value.data(), set.value.size());
  if (!buffer) throw refuse("a null pointer");
  argument.kind = space == CL_KERNEL_ARG_ADDRESS_GLOBAL ? Kind::buffer : Kind::constant_buffer;
  argument.bytes = ask<std::size_t>(below->clGetMemObjectInfo, buffer, CL_MEM_SIZE);
  argument.first_use = std::ranges::find(buffers_, buffer) - buffers_.begin();
  if (argument.first_use != index) argument.kind = Kind::repeated;
}

void LaunchSaver::save_buffers(bool is_after) const {
  require(below->clFinish(launch_.queue));
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (!recorded_.arguments[i].has_data()) continue;
    record_.save(capture::data_file(i, is_after),
                 [&](std::ostream& file) { copy_out(launch_.queue, buffers_[i], recorded_.arguments[i].bytes, file); });
  }
}

}  // namespace warpsweep::opencl
