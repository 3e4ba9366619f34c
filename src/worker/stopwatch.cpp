#include "worker/stopwatch.h"

#include <algorithm>
#include <utility>

#include "base/clock.h"

namespace warpsweep {
namespace {

// A driver's queue is finite, and the host would block on a full one behind a closed gate.
constexpr std::int64_t most_gated_steps = 400;

std::int64_t batch_for(const Plan& plan, double estimate_us) {
  constexpr double batch_us = 2000;
  if (std::ranges::any_of(plan.buffers, &Buffer::is_reset_every_run) || plan.queues() > 1) return 1;
  const auto by_time = static_cast<std::int64_t>(std::min(batch_us / estimate_us, 100.0));
  return std::max<std::int64_t>(std::min(by_time, most_gated_steps / std::ssize(plan.steps)), 1);
}

// The driver stages pageable memory on the host, where the device's events do not see it.
bool needs_host_clock(const Plan& plan) {
  return std::ranges::count(plan.buffers, Space::pageable, &Buffer::space) > 0;
}

}  // namespace

void Stopwatch::prepare(PlanRunner& runner, Cache cache) {
  Device& device = support_.device();
  const std::size_t queues = runner.plan().queues();
  if (cache == Cache::warm) {  // Other variants have run since this one's last sample.
    runner.reset();
    device.join(queues);
    runner.enqueue();
    device.join(queues);
  }
  runner.reset();
}

double Stopwatch::host_time_us(PlanRunner& runner, Cache cache) {
  prepare(runner, cache);
  if (cache == Cache::cold) support_.evict_cache();
  support_.device().finish();
  const double start_s = monotonic_s();
  runner.enqueue();
  support_.device().finish();
  return (monotonic_s() - start_s) * 1e6;
}

std::optional<double> Stopwatch::time_us(PlanRunner& runner, Cache cache, std::int64_t batch, bool is_gated) {
  Device& device = support_.device();
  const std::size_t queues = runner.plan().queues();
  prepare(runner, cache);
  if (is_gated) device.close_gate(support_.module_of("ws_gate"));
  try {
    if (cache == Cache::cold) support_.evict_cache();
    device.start_timer(queues);
    for (std::int64_t run = 0; run < batch; ++run) runner.enqueue();
    device.stop_timer(queues);
  } catch (...) {
    if (is_gated) device.open_gate();
    throw;
  }
  const bool gate_held = !is_gated || device.open_gate();
  const double elapsed_us = device.elapsed_us();
  if (is_gated) gate_failures_ = gate_held ? 0 : gate_failures_ + 1;
  // Some drivers' events now and then end before they start.
  if (!gate_held || elapsed_us <= 0) return std::nullopt;
  return elapsed_us / static_cast<double>(batch);
}

Sample Stopwatch::sample(PlanRunner& runner, Cache cache, std::optional<double> estimate_us) {
  if (cache == Cache::cold && !std::exchange(has_evicted_, true)) {
    support_.evict_cache();  // Loading a kernel behind a closed gate would deadlock.
    support_.device().finish();
  }
  if (needs_host_clock(runner.plan())) return {host_time_us(runner, cache), 1, Timing::host};
  // A batch spreads the cost of the events, which stamps do not have.
  const std::int64_t batch =
      cache == Cache::warm && estimate_us && !reads_kernel_stamps_ ? batch_for(runner.plan(), *estimate_us) : 1;
  constexpr int samples_between_retries = 64;  // The gate may have failed only because the host stalled.
  if (++samples_ % samples_between_retries == 0) gate_failures_ = std::min(gate_failures_, 1);
  constexpr int attempts = 8;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    // A gate that gives way twice running means that a profiler is running the launches one by one.
    const bool is_gated = gate_failures_ < 2 && std::ssize(runner.plan().steps) <= most_gated_steps;
    const Timing by_events = is_gated ? Timing::gated : Timing::ungated;
    if (const auto reading_us = time_us(runner, cache, batch, is_gated))
      return {*reading_us, batch, reads_kernel_stamps_ ? Timing::kernel : by_events};
  }
  throw RowFailure(Status::skipped, "the device's timer is too coarse to see this run; give it more work");
}

}  // namespace warpsweep
