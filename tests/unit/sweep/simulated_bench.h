#pragma once

#include <functional>
#include <map>
#include <random>

#include "plan/bench.h"

namespace warpsweep {

// A device whose kernels are functions of their variant, which it reads from the launch's one argument.
class SimulatedBench : public KernelBench, public Compiler {  // NOLINT(misc-multiple-inheritance): both are interfaces.
 public:
  static constexpr double power_watts = 200;
  std::function<double(int variant)> true_time_us = [](int /*variant*/) { return 100; };
  std::function<int(int variant)> output = [](int /*variant*/) { return 0; };
  std::function<void(int variant)> before_sample = [](int /*variant*/) {};
  std::function<double(int variant)> read_watts = [](int /*variant*/) { return power_watts; };
  double noise = 0.002;
  std::optional<CardState> state;
  std::map<int, int> samples_of;
  int samples = 0;

  void prefetch(const Program& /*program*/) override {}
  void wait_until_idle() override {}
  Compiled get(const Program& /*program*/) override {
    return std::make_shared<CompiledProgram>(
        CompiledProgram{.kernels = {{"k", "k", {{}, {.kind = Parameter::Kind::word}}}}});
  }

  void keep(const Job& job) override { kept_.emplace(job.id, output(variant_of(job))); }
  void run_unchecked(const Job& /*job*/) override {}

  Agreement check(const Job& job, const std::vector<PlanId>& against) override {
    for (const PlanId other : against) {
      if (kept_.at(other) == output(variant_of(job))) return {other};
    }
    keep(job);
    return {std::nullopt, "it differs"};
  }

  std::vector<SampleResult> sample(const std::vector<SampleOrder>& orders, Cache /*cache*/) override {
    std::vector<SampleResult> results;
    for (const SampleOrder& order : orders) {
      const int variant = variant_of(*order.job);
      ++samples;
      ++samples_of[variant];
      try {
        before_sample(variant);
        results.emplace_back(Sample{true_time_us(variant) * std::normal_distribution(1.0, noise)(random_)});
      } catch (const RowFailure& failure) {
        results.emplace_back(failure);
      }
    }
    return results;
  }

  std::vector<double> time_steps_us(const Job& job) override { return {true_time_us(variant_of(job))}; }
  double watts(const Job& job, double /*run_us*/) override { return read_watts(variant_of(job)); }
  std::optional<CardState> card_state() override { return state; }
  void save(const Job& /*job*/, const std::filesystem::path& /*folder*/) override {}
  void start() override {}
  std::int64_t resident_clusters(const Job& /*job*/, std::size_t /*step*/) override { return 0; }
  std::vector<double> read_counters(const Job& /*job*/, Cache /*cache*/,
                                    const std::vector<std::string>& /*names*/) override {
    return {};
  }
  std::string run_instrumented(const Job& /*job*/, const FindingsLayout& /*layout*/) override { return ""; }
  std::vector<Metric> summarize(const Job& /*job*/, const std::vector<std::string>& /*buffers*/) override { return {}; }
  std::string take_output() override { return ""; }
  void forget_plans_except(const std::vector<const Job*>& /*jobs*/) override {}
  void forget_output(PlanId id) override { kept_.erase(id); }
  void forget_data() override { kept_.clear(); }

 private:
  static int variant_of(const Job& job) { return job.plan.launches().front()->arguments.front().bytes.front(); }

  std::map<PlanId, int> kept_;
  std::mt19937_64 random_{1};  // NOLINT(bugprone-random-generator-seed): a test must repeat
};

}  // namespace warpsweep
