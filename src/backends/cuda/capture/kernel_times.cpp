#include "backends/cuda/capture/kernel_times.h"

#include <unistd.h>

#include <unordered_map>

#include "backends/cuda/capture/cupti_api.h"
#include "backends/cuda/capture/launch.h"
#include "backends/cuda/capture/own_kernels.h"

namespace warpsweep::cuda {
namespace {

struct Queues {
  std::mutex mutex;
  std::unordered_map<std::string, TimeQueue> by_symbol;
  pid_t process = getpid();
};

Queues& queues() {
  static Queues& only = *new Queues;
  return only;
}

// The card may round the shared memory up.
capture::Geometry key_for(capture::Geometry geometry) {
  geometry.shared_bytes = 0;
  return geometry;
}

TimeQueue& queue_for(const CUpti_ActivityKernel9& kernel, const capture::Geometry& geometry) {
  {
    const std::scoped_lock lock(queues().mutex);
    if (const auto found = queues().by_symbol.find(kernel.name); found != queues().by_symbol.end())
      return found->second;
  }
  // Such as one that another kernel started.
  capture::RecordedLaunch launch = named_launch(kernel.name, "");
  launch.geometry = geometry;
  launch.registers = kernel.registersPerThread;
  launch.refusal = "it is not launched by an ordinary call of the host";
  capture::KernelRecord& record = capture::KernelRecord::of(launch, "");
  record.describe(launch, {});
  return TimeQueue::of(kernel.name, record);
}

void give_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
  *bytes = 1 << 20;
  *buffer = new std::uint8_t[*bytes];
  *most_records = 0;
}

// Later versions of the record only add fields at its end.
void read_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer, std::size_t /*bytes*/,
                 std::size_t used_bytes) {
  for (CUpti_Activity* activity = nullptr;
       cupti().cuptiActivityGetNextRecord(buffer, used_bytes, &activity) == CUPTI_SUCCESS;) {
    if (activity->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) continue;
    const auto& kernel = *reinterpret_cast<const CUpti_ActivityKernel9*>(activity);
    if (kernel.name == nullptr || std::string_view(kernel.name).starts_with(own_kernel_prefix)) continue;
    const capture::Geometry geometry =
        capture::geometry_of({kernel.gridX, kernel.gridY, kernel.gridZ}, {kernel.blockX, kernel.blockY, kernel.blockZ},
                             kernel.dynamicSharedMemory);
    queue_for(kernel, geometry)
        .deliver(geometry, kernel.start > 0 && kernel.end > kernel.start ? kernel.end - kernel.start : 0);
  }
  delete[] buffer;
}

}  // namespace

void start_timing() {
  queues();
  require(cupti().cuptiActivityRegisterCallbacks(give_buffer, read_buffer));
  require(cupti().cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
  std::ignore = std::atexit([] {
    // A forked child has no driver.
    if (queues().process == getpid()) cupti().cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  });
}

void take_times() { cupti().cuptiActivityFlushAll(0); }

TimeQueue& TimeQueue::of(const std::string& symbol, capture::KernelRecord& record) {
  const std::scoped_lock lock(queues().mutex);
  return queues().by_symbol.try_emplace(symbol, record).first->second;
}

void TimeQueue::expect(const capture::Geometry& geometry, Recipient recipient) {
  const std::scoped_lock lock(mutex_);
  std::deque<Recipient>& waiting = waiting_[key_for(geometry)];
  // The library launches on an idle device, so what still waits never ran, as a graph's node that is switched off.
  if (recipient.index() == 1) waiting.clear();
  waiting.push_back(std::move(recipient));
}

void TimeQueue::forget_last(const capture::Geometry& geometry) {
  const std::scoped_lock lock(mutex_);
  if (auto& waiting = waiting_[key_for(geometry)]; !waiting.empty()) waiting.pop_back();
}

void TimeQueue::deliver(const capture::Geometry& geometry, std::uint64_t time_ns) {
  const std::scoped_lock lock(mutex_);
  std::deque<Recipient>& waiting = waiting_[key_for(geometry)];
  const Recipient recipient = waiting.empty() ? record_.count(geometry) : waiting.front();
  if (!waiting.empty()) waiting.pop_front();
  if (const auto* ticket = std::get_if<capture::Ticket>(&recipient)) {
    if (time_ns > 0) ticket->add_time(time_ns);
  } else {
    *std::get<1>(recipient) = time_ns;
  }
}

}  // namespace warpsweep::cuda
