#include "backends/opencl/capture/held_buffers.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "backends/opencl/capture/arguments.h"
#include "backends/opencl/capture/rebuilt_kernel.h"
#include "backends/opencl/image_layout.h"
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

Owned<cl_mem> new_image(cl_context context, const NativeLayout& layout, std::size_t bytes) {
  const Owned<cl_mem> backing = needs_buffer(layout) ? new_buffer(context, bytes) : Owned<cl_mem>(nullptr, nullptr);
  const cl_image_format format = format_of(layout);
  const cl_image_desc description = description_of(layout, backing.get());
  cl_int status = CL_SUCCESS;
  Owned<cl_mem> image(below->clCreateImage(context, CL_MEM_READ_WRITE, &format, &description, nullptr, &status),
                      below->clReleaseMemObject);
  require(status);
  return image;
}

// Null for an image of its own. PoCL copies an image over a buffer only through that buffer.
cl_mem buffer_behind(cl_mem object, const capture::RecordedArgument& argument) {
  if (!argument.layout) return object;
  return needs_buffer(*argument.layout) ? ask<cl_mem>(below->clGetMemObjectInfo, object, CL_MEM_ASSOCIATED_MEMOBJECT)
                                        : nullptr;
}

Owned<cl_mem> new_part(cl_mem buffer, cl_buffer_region region) {
  cl_int status = CL_SUCCESS;
  Owned<cl_mem> part(
      below->clCreateSubBuffer(buffer, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region, &status),
      below->clReleaseMemObject);
  require(status);
  return part;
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
  launch.offset = nullptr;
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
    DescribedArguments described = describe_arguments(enqueued.kernel, arguments_);
    launch.arguments = std::move(described.recorded);
    originals_ = std::move(described.storage);
    capture::require_room(launch.data_bytes());
    wait_for_earlier_work();
    for (std::size_t i = 0; i < originals_.size(); ++i) {
      const capture::RecordedArgument& argument = launch.arguments[i];
      if (!argument.has_data()) continue;
      copies_.emplace(i, argument.layout ? new_image(enqueued.context(), *argument.layout, argument.bytes)
                                         : new_buffer(enqueued.context(), argument.bytes));
      restore(i);
    }
    for (std::size_t i = 0; i < originals_.size(); ++i) {
      if (const capture::RecordedArgument& part = launch.arguments[i]; part.kind == Kind::part)
        copies_.emplace(i, new_part(copies_.at(part.first_use).get(), {part.part_offset, part.bytes}));
    }
  }

  // Through a buffer of ours, since the host may have no access to the program's.
  void read(std::size_t buffer, Moment moment, std::uint64_t offset, std::span<char> bytes) override {
    const capture::RecordedArgument& argument = launch.arguments[buffer];
    const bool is_original = (moment == Moment::now) == (purpose_ == Purpose::saving);
    Storage from = is_original ? originals_[buffer] : Storage{copies_.at(buffer).get()};
    from.offset += offset;
    cl_mem plain = buffer_behind(from.object, argument);
    if (!plain) {
      finish(below->clEnqueueCopyImageToBuffer(enqueued_.queue, from.object, staging(argument.bytes), origin.data(),
                                               region_of(argument.layout.value_or(NativeLayout{})).data(), 0, 0,
                                               nullptr, nullptr));
      from.object = staging_.get();
    } else if (is_original) {
      copy({plain, from.offset}, staging(bytes.size()), bytes.size());
      from = {staging_.get()};
    } else {
      from.object = plain;
    }
    require(below->clEnqueueReadBuffer(enqueued_.queue, from.object, CL_TRUE, from.offset, bytes.size(), bytes.data(),
                                       0, nullptr, nullptr));
  }

  std::string code() const override {
    std::string code = source_->units.size() == 1 ? source_->units.front().text : enqueued_.binary();
    if (code.empty()) throw Refusal("the driver gives neither its source nor its binary");
    return code;
  }

  capture::Headers headers() const override { return source_->headers; }

  void complete_description() override {
    launch.units = source_->units;
    launch.binary_options = source_->binary_options;
    launch.code_ending = launch.units.size() == 1 ? ".cl" : ".clbin";
    if (!launch.geometry.work_group) launch.drivers_work_group = drivers_choice(enqueued_);
  }

  void restore(std::size_t buffer) override {
    const capture::RecordedArgument& argument = launch.arguments[buffer];
    if (cl_mem plain = buffer_behind(originals_[buffer].object, argument))
      return copy({plain, originals_[buffer].offset}, buffer_behind(copies_.at(buffer).get(), argument),
                  argument.bytes);
    finish(below->clEnqueueCopyImage(enqueued_.queue, originals_[buffer].object, copies_.at(buffer).get(),
                                     origin.data(), origin.data(),
                                     region_of(argument.layout.value_or(NativeLayout{})).data(), 0, nullptr, nullptr));
  }

  bool spoil(std::size_t buffer) override {
    if (std::ranges::count(originals_, originals_[buffer].object, &Storage::object) > 1) return false;
    const capture::RecordedArgument& argument = launch.arguments[buffer];
    const std::vector pattern(argument.bytes % 8 == 0 ? 8 : 1, capture::spoiling_byte);
    cl_mem plain = buffer_behind(copies_.at(buffer).get(), argument);
    cl_mem filled = plain ? plain : staging(argument.bytes);
    finish(below->clEnqueueFillBuffer(enqueued_.queue, filled, pattern.data(), pattern.size(), 0, argument.bytes, 0,
                                      nullptr, nullptr));
    if (!plain) {
      finish(below->clEnqueueCopyBufferToImage(enqueued_.queue, filled, copies_.at(buffer).get(), 0, origin.data(),
                                               region_of(argument.layout.value_or(NativeLayout{})).data(), 0, nullptr,
                                               nullptr));
    }
    return true;
  }

  std::optional<std::uint64_t> run(const capture::Geometry& geometry) override {
    cl_event event = nullptr;
    pass_buffers(true);
    const cl_int status = enqueued_.enqueue(geometry, arguments_, &event);
    pass_buffers(false);
    return time_once_ended(status, event);
  }

  std::optional<std::uint64_t> run_other_code(const capture::Geometry& geometry,
                                              const capture::Proposal& proposal) override {
    if (!proposal.rebuild) return std::nullopt;
    std::vector<SetArgument> arguments = arguments_;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      if (cl_mem copy = copy_passed_as(i))
        std::memcpy(arguments[i].value.data(), static_cast<const void*>(&copy), sizeof(cl_mem));
    }
    cl_event event = nullptr;
    const cl_int status = enqueue_rebuilt(enqueued_, *proposal.rebuild, geometry, arguments, &event);
    return time_once_ended(status, event);
  }

 private:
  static std::optional<std::uint64_t> time_once_ended(cl_int enqueued, cl_event event) {
    if (enqueued != CL_SUCCESS) return std::nullopt;
    const Owned<cl_event> owned(event, below->clReleaseEvent);
    require(below->clWaitForEvents(1, &event));
    return time_ns_of(event).value_or(0);
  }

  // Null for an argument that is no buffer.
  cl_mem copy_passed_as(std::size_t i) const {
    const capture::RecordedArgument& argument = launch.arguments[i];
    return originals_[i].object ? copies_.at(argument.kind == Kind::repeated ? argument.first_use : i).get() : nullptr;
  }

  void wait_for_earlier_work() {
    const capture::Effort::Excused programs_own_work;
    const auto events = std::exchange(enqueued_.waits_for, {});
    if (!events.empty()) require(below->clWaitForEvents(events.size(), events.data()));
    require(below->clFinish(enqueued_.queue));
  }

  // Each command is waited for, since the queue may run out of order.
  void finish(cl_int enqueued) const {
    require(enqueued);
    require(below->clFinish(enqueued_.queue));
  }

  void copy(Storage from, cl_mem to, std::size_t bytes) const {
    finish(below->clEnqueueCopyBuffer(enqueued_.queue, from.object, to, from.offset, 0, bytes, 0, nullptr, nullptr));
  }

  cl_mem staging(std::size_t bytes) {
    if (bytes > staging_bytes_) staging_ = new_buffer(enqueued_.context(), staging_bytes_ = bytes);
    return staging_.get();
  }

  void pass_buffers(bool are_copies) const {
    for (cl_uint i = 0; i < arguments_.size(); ++i) {
      if (!originals_[i].object) continue;
      cl_mem passed = are_copies ? copy_passed_as(i) : originals_[i].object;
      require(below->clSetKernelArg(enqueued_.kernel, i, sizeof(cl_mem), static_cast<const void*>(&passed)));
    }
  }

  static constexpr std::array<std::size_t, 3> origin{};

  EnqueuedLaunch enqueued_;
  std::vector<SetArgument> arguments_;
  Purpose purpose_;
  std::shared_ptr<const ProgramSource> source_;
  std::vector<Storage> originals_;  // One for each argument.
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
