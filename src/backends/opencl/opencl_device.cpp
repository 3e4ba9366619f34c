#include <algorithm>
#include <functional>
#include <thread>

#include "backends/opencl/resources.h"
#include "backends/opencl/runtime.h"
#include "backends/seam/spin_gate.h"

namespace warpsweep::opencl {
namespace {

cl::NDRange nd_range(const Shape& shape, const Shape& factor) {
  const auto size = [&](std::size_t axis) { return static_cast<std::size_t>(shape[axis] * factor[axis]); };
  return {size(0), size(1), size(2)};
}

class OpenclDevice : public Device {
 public:
  explicit OpenclDevice(const DeviceInfo& info) : info_(info), context_(device_of(info)) {}

  std::unique_ptr<Memory> allocate(std::int64_t bytes, Space space) override {
    return checked([&] { return allocate_memory(context_, info_, bytes, space); });
  }
  std::unique_ptr<Texture> make_texture(const Buffer& layout) override {
    return checked([&] { return std::make_unique<ClTexture>(queue(0), layout); });
  }
  std::unique_ptr<Module> load(const std::string& binary) override {
    return checked([&] { return std::make_unique<ClModule>(context_, binary); });
  }

  void read(Memory& from, std::int64_t offset_bytes, std::span<char> to) override {
    checked([&] { queue(0).enqueueReadBuffer(own(from).buffer, CL_TRUE, offset_bytes, to.size(), to.data()); });
  }
  void write(Memory& to, std::int64_t offset_bytes, std::string_view from) override {
    checked([&] { queue(0).enqueueWriteBuffer(own(to).buffer, CL_TRUE, offset_bytes, from.size(), from.data()); });
  }

  void launch(const DeviceLaunch& launch) override {
    submit({launch.queue, [this, launch](cl::Event* event) { enqueue_launch(launch, event); }});
  }

  void copy(Memory& from, Memory& to, std::int64_t offset_bytes, std::int64_t bytes, std::size_t index) override {
    submit({index, [=, this, &source = own(from), &target = own(to)](cl::Event* event) {
              const auto host = [&](const ClMemory& memory) {
                return static_cast<char*>(memory.backing.get()) + offset_bytes;
              };
              if (!source.buffer()) {
                queue(index).enqueueWriteBuffer(target.buffer, CL_FALSE, offset_bytes, bytes, host(source), nullptr,
                                                event);
              } else if (!target.buffer()) {
                queue(index).enqueueReadBuffer(source.buffer, CL_FALSE, offset_bytes, bytes, host(target), nullptr,
                                               event);
              } else {
                queue(index).enqueueCopyBuffer(source.buffer, target.buffer, offset_bytes, offset_bytes, bytes, nullptr,
                                               event);
              }
            }});
  }

  void join(std::size_t queues) override {
    if (queues > 1) submit({std::nullopt, [this, queues](cl::Event* /*event*/) { enqueue_join(queues); }});
  }

  void wait_until_started() override {
    if (info_.is_gpu || !last_()) return;
    checked([&] {
      flush();
      while (last_.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_RUNNING)
        std::this_thread::sleep_for(std::chrono::microseconds(200));
    });
  }

  void finish() override {
    checked([&] {
      flush();
      for (const cl::CommandQueue& each : queues_) each.finish();
    });
  }

  // NVIDIA's driver holds work behind a user event on the host, and then submits it at the host's pace.
  // A user event does not hold AMD's either, and its devices have no kernel to wait in.
  void close_gate(Module& support) override {
    if (info_.vendor == Vendor::amd) return;
    checked([&] {
      if (info_.vendor == Vendor::nvidia && info_.has_pinned) return launch(spin_gate().closing_launch(support));
      const std::vector<cl::Event> gate{user_gate_ = cl::UserEvent(context_)};
      queue(0).enqueueBarrierWithWaitList(&gate);
    });
  }

  bool open_gate() override {
    held_.reset();
    return checked([&] {
      flush();
      if (spin_gate_) return spin_gate_->open();
      if (!user_gate_()) return false;
      user_gate_.setStatus(CL_COMPLETE);
      return true;
    });
  }

  void start_timer(std::size_t queues) override {
    join(queues);
    held_.emplace();
  }

  // Only each queue's first and last command get an event, since events between launches would push them apart.
  void stop_timer(std::size_t /*queues*/) override {
    const std::vector<Command> commands = std::exchange(held_, std::nullopt).value_or(std::vector<Command>{});
    stamps_.clear();
    for (auto command = commands.begin(); command != commands.end(); ++command) {
      const auto shares_queue = [&](const Command& other) { return other.queue == command->queue; };
      const bool is_end = std::none_of(commands.begin(), command, shares_queue) ||
                          std::none_of(command + 1, commands.end(), shares_queue);
      checked([&] { command->enqueue(is_end && command->queue ? &stamps_.emplace_back() : nullptr); });
    }
  }

  double elapsed_us() override {
    finish();
    cl_ulong first_ns = CL_ULONG_MAX;
    cl_ulong last_ns = 0;
    for (const cl::Event& stamp : stamps_) {
      first_ns = std::min(first_ns, checked([&] { return stamp.getProfilingInfo<CL_PROFILING_COMMAND_START>(); }));
      last_ns = std::max(last_ns, checked([&] { return stamp.getProfilingInfo<CL_PROFILING_COMMAND_END>(); }));
    }
    return static_cast<double>(static_cast<std::int64_t>(last_ns - first_ns)) / 1e3;
  }

 private:
  struct Command {
    std::optional<std::size_t> queue;
    std::function<void(cl::Event*)> enqueue;
  };

  void submit(Command command) {
    if (held_) return held_->push_back(std::move(command));
    last_ = {};
    checked([&] { command.enqueue(info_.is_gpu ? nullptr : &last_); });
  }

  cl::CommandQueue& queue(std::size_t index) {
    while (queues_.size() <= index) queues_.emplace_back(context_, CL_QUEUE_PROFILING_ENABLE);
    return queues_[index];
  }

  void flush() {
    for (const cl::CommandQueue& each : queues_) each.flush();
  }

  void enqueue_launch(const DeviceLaunch& launch, cl::Event* event) {
    cl::Kernel& kernel = dynamic_cast<ClModule&>(*launch.module).kernel(launch.kernel);
    for (cl_uint i = 0; i < launch.arguments.size(); ++i) set_argument(kernel, i, launch.arguments[i]);
    try {
      queue(launch.queue)
          .enqueueNDRangeKernel(kernel, nd_range({launch.global_offset}, {}),
                                nd_range(launch.groups, launch.work_group), nd_range(launch.work_group, {}), nullptr,
                                event);
    } catch (const cl::Error& error) {
      if (error.err() != CL_OUT_OF_RESOURCES) throw;
      queue(launch.queue).finish();  // The same code follows a fault, but then this fails too.
      throw RowFailure(Status::skipped,
                       "the kernel needs more registers or shared memory than this work-group can have");
    }
  }

  void set_argument(cl::Kernel& kernel, cl_uint index, const DeviceArgument& argument) {
    if (argument.memory) {
      kernel.setArg(index, own(*argument.memory).buffer);
    } else if (argument.texture) {
      kernel.setArg(index, dynamic_cast<ClTexture&>(*argument.texture).image());
    } else if (argument.shared_bytes) {
      kernel.setArg(index, cl::Local(*argument.shared_bytes));
    } else if (const auto& sampler = argument.sampler) {
      if (!samplers_.contains(*sampler)) samplers_.emplace(*sampler, make_sampler(context_, *sampler));
      kernel.setArg(index, samplers_.at(*sampler));
    } else {
      kernel.setArg(index, argument.bytes.size(), argument.bytes.data());
    }
  }

  void enqueue_join(std::size_t queues) {
    std::vector<cl::Event> marks(queues);
    for (std::size_t i = 0; i < queues; ++i) queue(i).enqueueMarkerWithWaitList(nullptr, &marks[i]);
    for (std::size_t i = 0; i < queues; ++i) queue(i).enqueueBarrierWithWaitList(&marks);
  }

  SpinGate& spin_gate() {
    if (!spin_gate_) {
      gate_flags_ = allocate_memory(context_, info_, SpinGate::flag_bytes, Space::pinned);
      spin_gate_.emplace(*gate_flags_, queue(0).enqueueMapBuffer(gate_flags_->buffer, CL_TRUE,
                                                                 CL_MAP_READ | CL_MAP_WRITE, 0, SpinGate::flag_bytes));
    }
    return *spin_gate_;
  }

  DeviceInfo info_;
  cl::Context context_;
  std::vector<cl::CommandQueue> queues_;
  std::map<Sampler, cl::Sampler> samplers_;
  std::optional<std::vector<Command>> held_;
  std::vector<cl::Event> stamps_;
  cl::Event last_;
  cl::UserEvent user_gate_;
  std::unique_ptr<ClMemory> gate_flags_;
  std::optional<SpinGate> spin_gate_;
};

}  // namespace

std::unique_ptr<Device> open(const DeviceInfo& device, const std::set<AddressRange>& /*fixed_ranges*/) {
  return checked([&] { return std::make_unique<OpenclDevice>(device); });
}

}  // namespace warpsweep::opencl
