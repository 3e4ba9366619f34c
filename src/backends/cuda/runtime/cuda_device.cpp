#include <deque>

#include "backends/cuda/runtime.h"
#include "backends/cuda/runtime/counters.h"
#include "backends/cuda/runtime/fixed_addresses.h"
#include "backends/cuda/runtime/kernel_stamps.h"
#include "backends/cuda/runtime/launching.h"
#include "backends/cuda/runtime/texture_objects.h"
#include "backends/seam/spin_gate.h"

namespace warpsweep::cuda {
namespace {

class CudaDevice : public Device {
 public:
  explicit CudaDevice(std::int64_t index) : index_(index) {}

  std::unique_ptr<Memory> allocate(std::int64_t bytes, Space space) override {
    return std::make_unique<CudaMemory>(bytes, space);
  }
  std::unique_ptr<Texture> make_texture(const Buffer& layout) override {
    if (!layout.native) return std::make_unique<CudaTexture>(layout, stream(0).handle());
    return std::make_unique<NativeArray>(layout, *layout.native, stream(0).handle());
  }
  std::unique_ptr<Module> load(const std::string& binary) override { return std::make_unique<CudaModule>(binary); }

  std::unique_ptr<Memory> memory_at(std::int64_t address) override { return std::make_unique<CudaMemory>(address); }
  std::unique_ptr<Memory> variable_for(const Buffer& buffer, Module& module) override {
    return std::make_unique<CudaMemory>(dynamic_cast<CudaModule&>(module).variable_for(buffer));
  }

  void set_texture_objects(const std::vector<BoundTextureObject>& objects) override { texture_objects_.set(objects); }

  void read(Memory& from, std::int64_t offset_bytes, std::span<char> to) override {
    enqueue_copy(from.address() + offset_bytes, reinterpret_cast<CUdeviceptr>(to.data()), std::ssize(to), 0);
    stream(0).finish();
  }

  void write(Memory& to, std::int64_t offset_bytes, std::string_view from) override {
    enqueue_copy(reinterpret_cast<CUdeviceptr>(from.data()), to.address() + offset_bytes, std::ssize(from), 0);
    stream(0).finish();
  }

  void launch(const DeviceLaunch& launch) override {
    enqueue_launch(launch, stream(launch.queue).handle());
    ++commands_;
  }
  std::int64_t resident_clusters(const DeviceLaunch& launch) override { return most_resident_clusters(launch); }

  void copy(Memory& from, Memory& to, std::int64_t offset_bytes, std::int64_t bytes, std::size_t queue) override {
    enqueue_copy(from.address() + offset_bytes, to.address() + offset_bytes, bytes, queue);
  }

  void join(std::size_t queues) override {
    gather(queues);
    scatter(queues);
  }

  void wait_until_started() override {}

  void finish() override {
    for (const Stream& each : streams_) each.finish();
  }

  void close_gate(Module& support) override { launch(gate_.closing_launch(support)); }
  bool open_gate() override { return gate_.open(); }

  void time_by_kernel_stamps() override {
    start_kernel_stamps();
    reads_stamps_ = true;
  }

  void start_timer(std::size_t queues) override {
    commands_ = 0;
    start_.record(stream(0).handle());
    scatter(queues);
  }

  void stop_timer(std::size_t queues) override {
    gather(queues);
    stop_.record(stream(0).handle());
  }

  double elapsed_us() override {
    check(api().cuEventSynchronize(stop_.handle()), "cuEventSynchronize");
    if (reads_stamps_) return span_of_last_us(commands_);
    float elapsed_ms = 0;
    check(api().event_elapsed_time(&elapsed_ms, start_.handle(), stop_.handle()), "cuEventElapsedTime");
    return elapsed_ms * 1e3;
  }

  std::vector<double> read_counters(const std::vector<std::string>& names, const std::function<void()>& prepare,
                                    const std::function<void()>& run) override {
    if (!counters_) counters_ = open_counters(index_);
    return counters_->read(names, prepare, run);
  }

 private:
  Stream& stream(std::size_t queue) {
    while (streams_.size() <= queue) streams_.emplace_back();
    return streams_[queue];
  }

  void gather(std::size_t queues) {
    for (std::size_t queue = 1; queue < queues; ++queue) stream(0).wait_for(stream(queue));
  }

  void scatter(std::size_t queues) {
    for (std::size_t queue = 1; queue < queues; ++queue) stream(queue).wait_for(stream(0));
  }

  void enqueue_copy(CUdeviceptr from, CUdeviceptr to, std::int64_t bytes, std::size_t queue) {
    check(api().cuMemcpyAsync(to, from, bytes, stream(queue).handle()), "cuMemcpyAsync");
    ++commands_;
  }

  std::int64_t index_;
  bool reads_stamps_ = false;
  std::size_t commands_ = 0;  // Since the timer started.
  std::unique_ptr<CounterReader> counters_;
  FixedTextureObjects texture_objects_;
  std::deque<Stream> streams_;
  Event start_{CU_EVENT_DEFAULT};
  Event stop_{CU_EVENT_DEFAULT};
  CudaMemory gate_flags_{SpinGate::flag_bytes, Space::pinned};
  SpinGate gate_{gate_flags_, gate_flags_.pinned()};
};

}  // namespace

std::unique_ptr<Device> open(const DeviceInfo& device, const std::set<AddressRange>& fixed_ranges) {
  check(api().cuInit(0), "cuInit");
  reserve_addresses(fixed_ranges);
  CUdevice card = 0;
  check(api().cuDeviceGet(&card, static_cast<int>(device.index)), "cuDeviceGet");
  CUcontext context = nullptr;
  const CUresult result = api().cuDevicePrimaryCtxRetain(&context, card);
  if (result == CUDA_ERROR_DEVICE_UNAVAILABLE && device.is_exclusive)
    throw RowFailure(Status::fault, "it is in exclusive-process mode, and another process has it");
  check(result, "cuDevicePrimaryCtxRetain");
  check(api().cuCtxSetCurrent(context), "cuCtxSetCurrent");
  map_addresses(fixed_ranges, card);
  return std::make_unique<CudaDevice>(device.index);
}

}  // namespace warpsweep::cuda
