#pragma once

#include <map>

#include "sweep/job.h"
#include "sweep/options.h"

namespace warpsweep {

// One device during a sweep.
struct Session {
  DeviceInfo device;
  const SweepOptions& options;
  Compiler& compiler;
  Bench& bench;
  KernelBench* kernels = nullptr;  // The same bench, unless it runs whole programs.
  std::map<std::string, double> wall_s;
  std::int64_t top_clock_mhz = device.clock_mhz;  // The highest that was stated or seen.

  KernelBench& kernel_bench() const;  // For what a whole program never asks for.

  Job job_for(const ResolvedVariant& resolved);
  void note_clock(double clock_mhz);
};

}  // namespace warpsweep
