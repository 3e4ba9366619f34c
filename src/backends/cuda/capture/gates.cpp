#include "backends/cuda/capture/gates.h"

#include <thread>

#include "backends/cuda/capture/driver.h"
#include "backends/cuda/capture/scanner.h"
#include "capture/orders.h"

namespace warpsweep::cuda {
namespace {

struct Marks {
  CUevent before = nullptr;
  CUevent after = nullptr;
  bool sees_only_a_flag = false;  // The launch between them.
};

// By the ids of their contexts.
std::map<unsigned long long, Marks>& marks() {
  static auto& only = *new std::map<unsigned long long, Marks>;
  return only;
}

void mark(CUevent& event, CUstream stream) {
  if (!event) require(driver().cuEventCreate(&event, CU_EVENT_DISABLE_TIMING));
  require(driver().cuEventRecord(event, stream));
}

bool is_reached_within(CUevent event, std::chrono::nanoseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (driver().cuEventQuery(event) == CUDA_ERROR_NOT_READY) {
    if (std::chrono::steady_clock::now() >= deadline) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
  return true;
}

}  // namespace

bool may_be_gate(const ProgramLaunch& launch) {
  constexpr std::int64_t one_warp = 32;
  return launch.kernel->is_gate.value_or(true) && capture::product_of(launch.geometry.threads) <= one_warp &&
         capture::orders().task != capture::Task::time;
}

bool before_possible_gate(const ProgramLaunch& launch, const Allocations& allocations, CUstream stream) {
  const ProgramKernel& kernel = *launch.kernel;
  if (kernel.is_gate) return *kernel.is_gate;
  constexpr std::size_t flag_bytes = 64;
  bool sees_host = false;
  std::size_t bytes = 0;
  for (const CUdeviceptr word : launch.words()) {
    sees_host |= allocations.is_pinned(word);
    bytes += allocations.around(word).value_or(Allocation{}).extent.bytes;
  }
  if (!sees_host) kernel.is_gate = false;
  if (!sees_host || has_closed_gate()) return false;
  Marks& own = marks()[context_id()];
  own.sees_only_a_flag = bytes <= flag_bytes;
  mark(own.before, stream);
  return true;
}

bool after_possible_gate(const ProgramKernel& kernel, CUstream stream) {
  constexpr std::chrono::seconds for_earlier_work(30);
  constexpr std::chrono::nanoseconds for_a_tiny_kernel(capture::gate_patience_ns);
  Marks& own = marks()[context_id()];
  mark(own.after, stream);
  if (!kernel.is_gate)
    kernel.is_gate =
        !is_reached_within(own.before, for_earlier_work) || !is_reached_within(own.after, for_a_tiny_kernel);
  if (capture::Gate& shown = kernel.record->tally().gate; *kernel.is_gate && shown == capture::Gate::no)
    shown = own.sees_only_a_flag ? capture::Gate::surely : capture::Gate::seems_so;
  return *kernel.is_gate;
}

bool has_closed_gate() {
  const auto own = marks().empty() ? marks().end() : marks().find(context_id());
  return own != marks().end() && own->second.after != nullptr && !is_reached_within(own->second.after, {});
}

}  // namespace warpsweep::cuda
