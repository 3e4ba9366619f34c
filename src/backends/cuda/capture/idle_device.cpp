#include "backends/cuda/capture/idle_device.h"

#include <future>
#include <thread>

#include "backends/cuda/capture/driver.h"
#include "backends/cuda/capture/gates.h"
#include "backends/cuda/capture/kernel_times.h"
#include "capture/held_launch.h"

namespace warpsweep::cuda {
namespace {

std::future<CUresult>& last_wait() {
  static auto& only = *new std::future<CUresult>;
  return only;
}

}  // namespace

bool has_stayed_busy() {
  return has_closed_gate() ||
         (last_wait().valid() && last_wait().wait_for(std::chrono::seconds(0)) != std::future_status::ready);
}

void wait_until_idle() {
  constexpr std::chrono::seconds patience(30);
  constexpr const char* stays_busy = "the device did not come to rest before it";
  std::future<CUresult>& earlier = last_wait();
  if (has_closed_gate()) throw capture::PassingRefusal("it comes after a kernel that may wait for the host");
  if (has_stayed_busy()) throw capture::PassingRefusal(stays_busy);
  // Each wait in vain makes the next one shorter.
  static std::chrono::milliseconds limit = patience;
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (calls_in_flight > 0 && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  CUcontext context = nullptr;
  require(driver().cuCtxGetCurrent(&context));
  // No call waits with a limit, so another thread does the waiting.
  std::packaged_task<CUresult()> waiting([context] {
    is_own_call = true;
    driver().cuCtxSetCurrent(context);
    return driver().cuCtxSynchronize();
  });
  earlier = waiting.get_future();
  std::thread(std::move(waiting)).detach();
  const bool has_given_up = earlier.wait_until(deadline) != std::future_status::ready || calls_in_flight > 0;
  if (has_given_up) {
    limit = std::max(limit / 8, std::chrono::milliseconds(100));
    throw capture::PassingRefusal(stays_busy);
  }
  require(earlier.get());
  take_times();
}

}  // namespace warpsweep::cuda
