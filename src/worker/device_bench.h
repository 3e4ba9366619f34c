#pragma once

#include <set>

#include "plan/metric.h"
#include "worker/buffer_pool.h"
#include "worker/power_meter.h"
#include "worker/stopwatch.h"
#include "worker/verifier.h"

namespace warpsweep {

// One device with the modules, plans and data that it currently holds.
class DeviceBench {
 public:
  DeviceBench(Device& device, DeviceInfo info, std::vector<CompiledProgram> support, const BenchOptions& options,
              PhaseListener announce);

  void add_module(const std::string& key, const std::string& binary);
  void add_plan(PlanId id, Plan plan) { plans_[id] = std::make_shared<Plan>(std::move(plan)); }
  void forget_plan(PlanId id);
  void forget_module(const std::string& key) { modules_.erase(key); }
  void forget_output(PlanId id) { verifier_.forget(id); }
  void forget_data();

  void keep(PlanId id);
  Agreement check(PlanId id, const std::vector<PlanId>& against);
  void run_unchecked(PlanId id);
  Sample sample(PlanId id, Cache cache, std::optional<double> estimate_us);
  double watts(PlanId id, double run_us);
  std::vector<double> time_steps(PlanId id);
  std::int64_t resident_clusters(PlanId id, std::size_t step) { return runner(id).resident_clusters(step); }
  CardState watch_card(std::uint32_t duration_us) { return support_.watch_card(duration_us); }
  std::vector<double> read_counters(PlanId id, Cache cache, const std::vector<std::string>& names);

  std::string run_instrumented(PlanId id, const FindingsLayout& layout);
  // Runs the plan, and gives the least, mean and greatest value of each buffer named, as "NAME.min" and so on.
  std::vector<Metric> summarize(PlanId id, const std::vector<std::string>& buffers);

  // Writes NAME.npy for each input and output, and NAME.before.npy for an inout. Throws OutputError.
  void save(PlanId id, const std::filesystem::path& folder);

 private:
  Runnable runnable(PlanId id);
  PlanRunner runner(PlanId id) { return runnable(id).runner(); }
  PlanRunner after_a_run(PlanId id);
  PlanRunner ready_for_timing(PlanId id);

  Device& device_;
  DeviceInfo info_;
  PhaseListener announce_;
  SupportKernels support_;
  BufferPool pool_;
  Verifier verifier_;
  Stopwatch stopwatch_;
  std::optional<PowerMeter> power_meter_;
  std::map<std::string, std::shared_ptr<Module>> modules_;
  std::map<PlanId, std::shared_ptr<const Plan>> plans_;
  std::set<PlanId> have_run_;
};

}  // namespace warpsweep
