#pragma once

#include "commands/run/run.h"
#include "commands/tune/capture.h"

namespace warpsweep {

// What `tune` found for one kernel.
struct Proposal {
  std::optional<Shape> work_group;  // None where the kernel was not swept.
  std::optional<Shape> groups;
  std::optional<double> speedup;  // None too where the driver chose today's shape.
  std::string bound;
  std::string reason;  // Continues "It ...".
  std::string caution;
  bool has_failed = false;
};

struct Tuning {
  std::vector<Proposal> proposals;  // One for each kernel of the capture.
  std::optional<RunOutcome> sweep;

  double tuned_total_us(const Capture& capture) const;
};

// Sweeps the kernels that replay at their own shape, into `request.out`. Throws as `run` does.
Tuning tune(const Capture& capture, RunRequest request, Progress& progress);

}  // namespace warpsweep
