#pragma once

#include "judge/doubt.h"
#include "worker/output.h"
#include "worker/plan_runner.h"

namespace warpsweep {

// What one run of a plan gave, and what has since been learned about it.
struct RunResult {
  RunResult(SupportKernels& support, Runnable plan, const PlanRunner& runner, Pattern poison)
      : runnable(std::move(plan)) {
    for (GuardedBuffer* buffer : runner.buffers()) {
      if (buffer->description().is_compared()) outputs.emplace_back(support, *buffer, runner.plan(), poison);
    }
  }

  const Plan& plan() const { return *runnable.plan; }

  bool was_run() const { return !plan().holds_expected_files; }

  // Before anything else runs.
  void detach() {
    for (Output& output : outputs) output.detach();
    is_detached = true;
  }

  Runnable runnable;
  std::vector<Output> outputs;
  bool is_detached = false;
  int noise_rounds = 0;
  bool is_repeatable = true;  // Otherwise it has a race, and no noise.
  bool is_examined = false;
  bool was_held_against_fills = false;
  std::int64_t not_finite = 0;
  Doubt doubt;  // Why agreeing with it proves little.
  std::string note;
  std::optional<std::string> stray_read;  // Empty text where none was found.
};

}  // namespace warpsweep
