#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "base/handle.h"
#include "plan/job.h"
#include "plan/metric.h"
#include "plan/status.h"

namespace warpsweep {

// Turns programs into binaries for one device, each once.
class Compiler : public Handle {
 public:
  using Compiled = std::shared_ptr<const CompiledProgram>;

  virtual void prefetch(const Program& program) = 0;  // Does not wait.
  virtual Compiled get(const Program& program) = 0;   // Throws RowFailure.
  virtual void wait_until_idle() = 0;

  virtual std::size_t jobs() const { return 1; }
  virtual bool is_busy_with(const Program& /*program*/) { return false; }  // So that `get` would wait.
};

// Runs, checks and times jobs on one device. A call throws RowFailure for the job at fault, after which the bench can
// still be used, or NoDeviceError where the device will not open.
class Bench : public Handle {
 public:
  struct SampleOrder {
    const Job* job = nullptr;
    std::optional<double> estimate_us;
  };
  using SampleResult = std::variant<Sample, RowFailure>;

  // Keeps the job's outputs under its id, unless they are kept already.
  virtual void keep(const Job& job) = 0;
  // Outputs that match none of `against` are kept under the job's id.
  virtual Agreement check(const Job& job, const std::vector<PlanId>& against) = 0;
  virtual void run_unchecked(const Job& job) = 0;
  virtual void save(const Job& job, const std::filesystem::path& folder) = 0;
  virtual std::vector<SampleResult> sample(const std::vector<SampleOrder>& orders, Cache cache) = 0;
  virtual void forget_output(PlanId id) = 0;
  virtual void forget_data() = 0;

  // Of the job that it ran last. None where the job's plan says all that is launched.
  virtual std::optional<Observation> observation() = 0;
};

// What a bench adds that launches the kernels itself.
class KernelBench : public Bench {
 public:
  std::optional<Observation> observation() final { return std::nullopt; }

  virtual void start() = 0;  // Waits until the device is ready.
  virtual std::vector<double> time_steps_us(const Job& job) = 0;
  virtual std::int64_t resident_clusters(const Job& job, std::size_t step) = 0;
  virtual double watts(const Job& job, double run_us) = 0;
  virtual std::optional<CardState> card_state() = 0;
  virtual std::vector<double> read_counters(const Job& job, Cache cache, const std::vector<std::string>& names) = 0;
  // Runs the job once, and gives its findings.
  virtual std::string run_instrumented(const Job& job, const FindingsLayout& layout) = 0;
  // The least, mean and greatest value of each buffer after a run, as "NAME.min" and so on.
  virtual std::vector<Metric> summarize(const Job& job, const std::vector<std::string>& buffers) = 0;
  virtual std::string take_output() = 0;  // What kernels have printed.
  virtual void forget_plans_except(const std::vector<const Job*>& jobs) = 0;
};

}  // namespace warpsweep
