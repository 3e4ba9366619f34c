#include "backends/cuda/capture/hook_calls.h"

#include <utility>

#include "backends/cuda/capture/calls.h"
#include "backends/cuda/capture/driver.h"
#include "backends/cuda/capture/kernel_times.h"

namespace warpsweep::cuda {
namespace {

void take_times_unseen() {
  const OwnCalls own_calls;
  take_times();
}

}  // namespace

capture::Ticket ticket_of_ignored_launch() {
  static capture::ClassTally tally;
  static std::uint64_t band_ns = 0;
  static auto gate = capture::Gate::surely;  // So its time is not added to the program's.
  return {.tally = &tally, .band_ns = &band_ns, .gate = &gate, .can_be_held = false};
}

// NOLINTBEGIN(misc-use-internal-linkage): library.py finds these by their names.
extern "C" {

// Of this thread. It is null if there was none since the last call.
[[gnu::visibility("default")]] const capture::KernelRecord* warpsweep_take_last_kernel() {
  return std::exchange(last_launched, nullptr);
}

[[gnu::visibility("default")]] const char* warpsweep_kernel_id(const capture::KernelRecord* kernel) {
  return kernel->id.c_str();
}

// Of the kernel time so far. It is 0 for a kernel that --kernel leaves out.
[[gnu::visibility("default")]] double warpsweep_kernel_share(const capture::KernelRecord* kernel) {
  take_times_unseen();
  return kernel->is_wanted ? capture::time_us_in(kernel->tally(), std::nullopt) / std::max(capture::program_us(), 1e-3)
                           : 0;
}

// False where a wait would spoil a graph that some thread records, or might never end.
[[gnu::visibility("default")]] bool warpsweep_wait_until_idle() {
  const std::scoped_lock lock(watcher().mutex);
  const OwnCalls own_calls;
  bool is_idle = capturing_streams == 0;
  try {
    if (is_idle) wait_until_idle();
  } catch (const std::exception&) {
    is_idle = false;
  }
  return is_idle;
}

// Gives the setting before.
[[gnu::visibility("default")]] bool warpsweep_ignore_launches(bool ignores) {
  return std::exchange(ignores_launches, ignores);
}

// Of all the ignored launches that have ended. Only for a program that has launched a kernel.
[[gnu::visibility("default")]] std::uint64_t warpsweep_ignored_ns() {
  take_times_unseen();
  return ticket_of_ignored_launch().tally->time_ns;
}
}
// NOLINTEND(misc-use-internal-linkage)

}  // namespace warpsweep::cuda
