#include "backends/cuda/capture/kernel_times.h"

#include <unistd.h>

#include <unordered_map>

#include "backends/cuda/capture/cupti_api.h"
#include "backends/cuda/capture/launch.h"

namespace warpsweep::cuda {
namespace {

struct Expected {
  std::mutex mutex;  // The driver is never called under it.
  std::unordered_map<std::uint32_t, capture::KernelRecord*> launches;
  std::unordered_map<std::string, capture::KernelRecord*> kernels;
  pid_t process = getpid();
};

Expected& expected() {
  static Expected& only = *new Expected;
  return only;
}

// Such as one that another kernel started.
capture::KernelRecord& count_unseen(const CUpti_ActivityKernel9& kernel) {
  const auto sizes = [](unsigned x, unsigned y, unsigned z) { return std::array{x, y, z}; };
  capture::RecordedLaunch launch = named_launch(kernel.name, "");
  set_grid(launch, sizes(kernel.gridX, kernel.gridY, kernel.gridZ), sizes(kernel.blockX, kernel.blockY, kernel.blockZ));
  launch.registers = kernel.registersPerThread;
  launch.refusal = "it is not launched by an ordinary call of the host";
  capture::KernelRecord& record = capture::KernelRecord::of(launch, "");
  if (record.count_launch(launch.work_group).is_first) record.record_chosen(launch);
  return record;
}

capture::KernelRecord& record_for(const CUpti_ActivityKernel9& kernel) {
  const std::scoped_lock lock(expected().mutex);
  if (const auto launch = expected().launches.extract(kernel.correlationId)) return *launch.mapped();
  const auto known = expected().kernels.find(kernel.name);
  return known == expected().kernels.end() ? count_unseen(kernel) : *known->second;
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
    if (kernel.name && kernel.start > 0 && kernel.end > kernel.start)
      record_for(kernel).add_time(kernel.end - kernel.start);
  }
  delete[] buffer;
}

}  // namespace

void start_timing() {
  expected();
  require(cupti().cuptiActivityRegisterCallbacks(give_buffer, read_buffer));
  require(cupti().cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
  std::ignore = std::atexit([] {
    // A forked child has no driver.
    if (expected().process == getpid()) cupti().cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  });
}

void take_times() { cupti().cuptiActivityFlushAll(0); }

void expect_launch(std::uint32_t correlation, capture::KernelRecord& record) {
  const std::scoped_lock lock(expected().mutex);
  expected().launches[correlation] = &record;
}

bool expect_kernel(const std::string& symbol, capture::KernelRecord& record) {
  const std::scoped_lock lock(expected().mutex);
  return expected().kernels.try_emplace(symbol, &record).first->second == &record;
}

}  // namespace warpsweep::cuda
