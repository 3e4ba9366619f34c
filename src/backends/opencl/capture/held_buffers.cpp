#include "backends/opencl/capture/held_buffers.h"

#include <algorithm>
#include <utility>

#include "capture/effort.h"

namespace warpsweep::opencl {
namespace {

using capture::Moment;
using capture::Purpose;
using capture::Refusal;
using Kind = capture::RecordedArgument::Kind;

template <class Object>
using Owned = std::unique_ptr<std::remove_pointer_t<Object>, cl_int (*)(Object)>;

Owned<cl_mem> new_buffer(cl_context context, std::size_t bytes) {
  cl_int status = CL_SUCCESS;
  Owned<cl_mem> buffer(below->clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, &status),
                       below->clReleaseMemObject);
  require(status);
  return buffer;
}

bool overlap(cl_mem a, cl_mem b) {
  const auto root = [](cl_mem buffer) {
    auto* const parent = ask<cl_mem>(below->clGetMemObjectInfo, buffer, CL_MEM_ASSOCIATED_MEMOBJECT);
    return parent ? parent : buffer;
  };
  const auto start = [](cl_mem buffer) { return ask<std::size_t>(below->clGetMemObjectInfo, buffer, CL_MEM_OFFSET); };
  const auto end = [&](cl_mem buffer) {
    return start(buffer) + ask<std::size_t>(below->clGetMemObjectInfo, buffer, CL_MEM_SIZE);
  };
  return root(a) == root(b) && start(a) < end(b) && start(b) < end(a);
}

// No call tells it, so a kernel of the same grid is asked. The program's own may get another shape, if it is heavy.
capture::Sizes drivers_choice(EnqueuedLaunch launch) {
  const char* source = R"(kernel void ws_shape(global long* shape) {
    if (get_global_id(0) + get_global_id(1) + get_global_id(2) > 0) return;
    shape[0] = get_local_size(0), shape[1] = get_local_size(1), shape[2] = get_local_size(2);
  })";
  const Owned<cl_program> program(below->clCreateProgramWithSource(launch.context(), 1, &source, nullptr, nullptr),
                                  below->clReleaseProgram);
  cl_device_id device = launch.device();
  require(below->clBuildProgram(program.get(), 1, &device, "", nullptr, nullptr));
  const Owned<cl_kernel> kernel(below->clCreateKernel(program.get(), "ws_shape", nullptr), below->clReleaseKernel);
  capture::Sizes shape{};
  const Owned<cl_mem> answer = new_buffer(launch.context(), sizeof shape);
  cl_mem handle = answer.get();
  require(below->clSetKernelArg(kernel.get(), 0, sizeof(cl_mem), static_cast<const void*>(&handle)));
  launch.kernel = kernel.get();
  require(launch.enqueue(launch.geometry, {}, nullptr));
  require(below->clFinish(launch.queue));
  require(
      below->clEnqueueReadBuffer(launch.queue, handle, CL_TRUE, 0, sizeof shape, shape.data(), 0, nullptr, nullptr));
  return shape;
}

class HeldBuffers : public capture::HeldLaunch {
 public:
  HeldBuffers(const EnqueuedLaunch& enqueued, std::vector<SetArgument> arguments, Purpose purpose)
      : enqueued_(enqueued), arguments_(std::move(arguments)), purpose_(purpose), source_(enqueued.source()) {
    launch = enqueued.outline();
    if (source_->text.empty())
      throw Refusal("the program linked it, or loaded it from an earlier binary, so there is no source");
    const std::span offset(enqueued.offset, enqueued.offset ? enqueued.geometry.dimensions : 0);
    if (purpose == Purpose::saving && std::ranges::any_of(offset, [](std::size_t each) { return each > 0; }))
      throw Refusal("its grid has an offset");
    for (cl_uint i = 0; i < arguments_.size(); ++i) describe_argument(i);
    capture::require_room(launch.data_bytes());
    wait_for_earlier_work();
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
      if (!launch.arguments[i].has_data()) continue;
      copies_.emplace(i, new_buffer(enqueued.context(), launch.arguments[i].bytes));
      restore(i);
    }
  }

  // Through a buffer of ours, since the host may have no access to the program's.
  void read(std::size_t buffer, Moment moment, std::uint64_t offset, std::span<char> bytes) override {
    cl_mem from = copies_.at(buffer).get();
    if ((moment == Moment::now) == (purpose_ == Purpose::saving)) {
      if (bytes.size() > staging_bytes_) staging_ = new_buffer(enqueued_.context(), staging_bytes_ = bytes.size());
      copy(buffers_[buffer], from = staging_.get(), std::exchange(offset, 0), bytes.size());
    }
    require(below->clEnqueueReadBuffer(enqueued_.queue, from, CL_TRUE, offset, bytes.size(), bytes.data(), 0, nullptr,
                                       nullptr));
  }

  std::string code() const override { return source_->text; }
  capture::Headers headers() const override { return source_->headers; }

  void complete_description() override {
    if (!launch.geometry.work_group) launch.drivers_work_group = drivers_choice(enqueued_);
  }

  void restore(std::size_t buffer) override {
    copy(buffers_[buffer], copies_.at(buffer).get(), 0, launch.arguments[buffer].bytes);
  }

  bool spoil(std::size_t buffer) override {
    if (std::ranges::count(buffers_, buffers_[buffer]) > 1) return false;
    const std::uint64_t bytes = launch.arguments[buffer].bytes;
    const std::vector pattern(bytes % 8 == 0 ? 8 : 1, capture::spoiling_byte);
    require(below->clEnqueueFillBuffer(enqueued_.queue, copies_.at(buffer).get(), pattern.data(), pattern.size(), 0,
                                       bytes, 0, nullptr, nullptr));
    require(below->clFinish(enqueued_.queue));
    return true;
  }

  std::optional<std::uint64_t> run(const capture::Geometry& geometry) override {
    cl_event event = nullptr;
    pass_buffers(true);
    const cl_int status = enqueued_.enqueue(geometry, arguments_, &event);
    pass_buffers(false);
    if (status != CL_SUCCESS) return std::nullopt;
    const Owned<cl_event> owned(event, below->clReleaseEvent);
    require(below->clWaitForEvents(1, &event));
    return time_ns_of(event).value_or(0);
  }

 private:
  void wait_for_earlier_work() {
    const capture::Effort::Excused programs_own_work;
    const auto events = std::exchange(enqueued_.waits_for, {});
    if (!events.empty()) require(below->clWaitForEvents(events.size(), events.data()));
    require(below->clFinish(enqueued_.queue));
  }

  // It waits, since the queue may run out of order.
  void copy(cl_mem from, cl_mem to, std::size_t offset, std::size_t bytes) const {
    require(below->clEnqueueCopyBuffer(enqueued_.queue, from, to, offset, 0, bytes, 0, nullptr, nullptr));
    require(below->clFinish(enqueued_.queue));
  }

  void pass_buffers(bool are_copies) const {
    for (cl_uint i = 0; i < buffers_.size(); ++i) {
      if (!buffers_[i]) continue;
      cl_mem passed = are_copies ? copies_.at(launch.arguments[i].first_use).get() : buffers_[i];
      require(below->clSetKernelArg(enqueued_.kernel, i, sizeof(cl_mem), static_cast<const void*>(&passed)));
    }
  }

  void describe_argument(cl_uint index) {
    const SetArgument& set = arguments_[index];
    const auto number = [&](cl_kernel_arg_info what) {
      return ask<cl_uint>(below->clGetKernelArgInfo, enqueued_.kernel, index, what);
    };
    const auto text = [&](cl_kernel_arg_info what) {
      return ask<std::string>(below->clGetKernelArgInfo, enqueued_.kernel, index, what);
    };
    const cl_uint space = number(CL_KERNEL_ARG_ADDRESS_QUALIFIER);
    if (space == 0) throw Refusal("the driver does not describe its arguments");
    const std::string type = text(CL_KERNEL_ARG_TYPE_NAME);
    capture::RecordedArgument& argument = launch.arguments.emplace_back(capture::RecordedArgument{
        Kind::value, text(CL_KERNEL_ARG_NAME), type.substr(0, type.find('*')), set.bytes, set.value});
    cl_mem& buffer = buffers_.emplace_back();
    const auto refuse = [&](const std::string& what) {
      return Refusal("its argument '" + argument.name + "' is " + what);
    };
    if (number(CL_KERNEL_ARG_ACCESS_QUALIFIER) != CL_KERNEL_ARG_ACCESS_NONE || type == "sampler_t" || type == "queue_t")
      throw refuse("an image, a sampler, a pipe or a queue");
    if (set.is_svm) throw refuse("shared virtual memory");
    if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) argument.kind = Kind::shared;
    if (space != CL_KERNEL_ARG_ADDRESS_GLOBAL && space != CL_KERNEL_ARG_ADDRESS_CONSTANT) return;

    if (!set.value.empty()) std::memcpy(static_cast<void*>(&buffer), set.value.data(), set.value.size());
    if (!buffer) throw refuse("a null pointer");
    if (std::ranges::any_of(buffers_, [&](cl_mem other) { return other && other != buffer && overlap(other, buffer); }))
      throw refuse("a sub-buffer that shares memory with another argument");
    argument.kind = space == CL_KERNEL_ARG_ADDRESS_GLOBAL ? Kind::buffer : Kind::constant_buffer;
    argument.bytes = ask<std::size_t>(below->clGetMemObjectInfo, buffer, CL_MEM_SIZE);
    argument.first_use = std::ranges::find(buffers_, buffer) - buffers_.begin();
    if (argument.first_use != index) argument.kind = Kind::repeated;
  }

  EnqueuedLaunch enqueued_;
  std::vector<SetArgument> arguments_;
  Purpose purpose_;
  std::shared_ptr<const ProgramSource> source_;
  std::vector<cl_mem> buffers_;  // One for each argument, or null.
  std::map<std::size_t, Owned<cl_mem>> copies_;
  Owned<cl_mem> staging_{nullptr, below->clReleaseMemObject};
  std::size_t staging_bytes_ = 0;
};

}  // namespace

void require(cl_int status) {
  if (status != CL_SUCCESS) throw Refusal("the driver could not copy its buffers: error " + std::to_string(status));
}

std::unique_ptr<capture::HeldLaunch> hold(const EnqueuedLaunch& launch, std::vector<SetArgument> arguments,
                                          Purpose purpose) {
  return std::make_unique<HeldBuffers>(launch, std::move(arguments), purpose);
}

}  // namespace warpsweep::opencl
