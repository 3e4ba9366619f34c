#pragma once

#include <functional>

#include "plan/measurement.h"
#include "plan/plan.h"
#include "worker/guarded_buffer.h"

namespace warpsweep {

using PhaseListener = std::function<void(Phase)>;

// A plan with its module and buffers at hand.
class PlanRunner {
 public:
  PlanRunner(Device& device, const Plan& plan, Module* module, std::vector<GuardedBuffer*> buffers);

  const Plan& plan() const { return plan_; }
  const std::vector<GuardedBuffer*>& buffers() const { return buffers_; }

  void reset();                  // What must be done, untimed, before every run.
  void poison(Pattern pattern);  // Outputs without a fill, and all guard zones.
  void enqueue();

  // One step at a time, since a driver may load or compile a kernel at its first launch.
  void run_first(const PhaseListener& announce);
  void run(const PhaseListener& announce);

  // Rough times, launch overhead included: enough to tell which kernel takes longest.
  std::vector<double> time_steps_us();
  std::int64_t resident_clusters(std::size_t step) const;

 private:
  void collect();  // Brings what a run left elsewhere into the buffers.
  void enqueue(const Step& step, std::size_t queues);
  DeviceLaunch device_launch(const Launch& launch) const;
  DeviceArgument device_argument(const Argument& argument) const;

  Device& device_;
  const Plan& plan_;
  Module* module_;
  std::vector<GuardedBuffer*> buffers_;
};

// A plan that can be run at any time. Each runner is valid until the next one, of any plan, is made.
struct Runnable {
  std::shared_ptr<const Plan> plan;
  std::function<PlanRunner()> runner;
};

}  // namespace warpsweep
