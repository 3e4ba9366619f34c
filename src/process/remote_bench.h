#pragma once

#include <set>

#include "process/compile_pool.h"

namespace warpsweep {

// A device in its worker. It knows what that worker holds, so it can replace the worker after any failure and send
// again what is needed.
class RemoteBench : public KernelBench {
 public:
  // `support` is kernels/support/. `worker` may be null, or one whose driver has started already. A job
  // that needs addresses beyond `fixed_ranges`, or is the first with several queues, costs a new worker.
  RemoteBench(DeviceInfo device, BenchOptions options, CompileOptions worker_options, CompilePool& compiler,
              std::vector<Program> support, std::unique_ptr<Worker> worker = nullptr,
              std::set<AddressRange> fixed_ranges = {});
  ~RemoteBench() override { compiler_.share_device_with(nullptr); }

  void start() override;

  void keep(const Job& job) override;
  Agreement check(const Job& job, const std::vector<PlanId>& against) override;
  void run_unchecked(const Job& job) override { run_in_one_worker({&job}); }
  // A successor starts again from the first, since what a wrapper found is lost with its worker.
  void run_in_one_worker(const std::vector<const Job*>& jobs);
  std::vector<SampleResult> sample(const std::vector<SampleOrder>& orders, Cache cache) override;
  std::vector<double> time_steps_us(const Job& job) override {
    return ask_about<std::vector<double>>(job, protocol::TimeSteps{job.id});
  }
  std::int64_t resident_clusters(const Job& job, std::size_t step) override {
    return ask_about<std::int64_t>(job, protocol::CountClusters{job.id, step});
  }
  double watts(const Job& job, double run_us) override {
    return ask_about<double>(job, protocol::MeasurePower{job.id, run_us});
  }
  std::optional<CardState> card_state() override;  // A reading serves for a tenth of a second.
  std::vector<double> read_counters(const Job& job, Cache cache, const std::vector<std::string>& names) override;
  std::string run_instrumented(const Job& job, const FindingsLayout& layout) override {
    return ask_about<std::string>(job, protocol::RunInstrumented{job.id, layout});
  }
  std::vector<Metric> summarize(const Job& job, const std::vector<std::string>& buffers) override {
    return ask_about<std::vector<Metric>>(job, protocol::Summarize{job.id, buffers});
  }
  void save(const Job& job, const std::filesystem::path& folder) override {
    ask_about(job, protocol::Save{job.id, folder});
  }

  void forget_plans_except(const std::vector<const Job*>& jobs) override;
  void forget_output(PlanId id) override;
  void forget_data() override;

  std::string take_output() override { return worker_->take_output(); }
  std::string finish() { return worker_->finish(); }

 private:
  enum class State { opening, open, started };

  template <class Answer = protocol::Done>
  Answer ask_once(const Job& job, const protocol::Request& request) {
    load(job);
    return worker_->ask<Answer>(request);
  }
  template <class Answer = protocol::Done>
  Answer ask_about(const Job& job, const protocol::Request& request) {
    return retrying([&] { return ask_once<Answer>(job, request); });
  }

  double run_limit_s(const Job& job) const;
  void open();
  void advance_to(State wanted);
  void reach(State wanted);
  bool plan_next_worker_for(const Plan& plan);  // Whether the present one was opened with less than the plan needs.
  void load(const Job& job);
  void hold_output(const Job& job);
  void forget(const protocol::Forget& request);

  DeviceInfo device_;
  BenchOptions options_;
  CompileOptions worker_options_;
  CompilePool& compiler_;
  std::vector<Program> support_;
  std::unique_ptr<Worker> worker_;
  std::set<AddressRange> fixed_ranges_;
  bool has_many_queues_ = false;
  State state_ = State::opening;
  std::unique_ptr<RemoteBench> counting_;  // A process of its own, so that the profiler never touches a timing.
  std::optional<CardState> card_state_;
  double watched_at_s_ = 0;
  std::set<std::string> modules_;
  std::set<PlanId> plans_;
  std::set<PlanId> outputs_;
  std::map<PlanId, Job> kept_;  // Whose outputs the caller counts on, and a new worker must make again.
  double last_check_s_ = 0;     // Of one on the timed fills.
};

}  // namespace warpsweep
