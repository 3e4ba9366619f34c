#pragma once

#include "worker/plan_runner.h"

namespace warpsweep {

// Takes one sample of a plan that has run before. Nothing is ever subtracted from the events' reading.
class Stopwatch {
 public:
  explicit Stopwatch(SupportKernels& support, bool reads_kernel_stamps = false)
      : support_(support), reads_kernel_stamps_(reads_kernel_stamps) {}

  // `estimate_us` sizes a warm batch; without one the plan runs once.
  Sample sample(PlanRunner& runner, Cache cache, std::optional<double> estimate_us);

 private:
  void prepare(PlanRunner& runner, Cache cache);
  double host_time_us(PlanRunner& runner, Cache cache);
  std::optional<double> time_us(PlanRunner& runner, Cache cache, std::int64_t batch, bool is_gated);

  SupportKernels& support_;
  bool reads_kernel_stamps_;
  bool has_evicted_ = false;
  int gate_failures_ = 0;
  std::uint64_t samples_ = 0;
};

}  // namespace warpsweep
