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
  std::map<std::string, double> wall_s;
  std::int64_t top_clock_mhz = device.clock_mhz;  // The highest that was stated or seen.

  bool runs_kernels() const { return dynamic_cast<KernelBench*>(&bench) != nullptr; }  // And not whole programs.
  KernelBench& kernel_bench() const { return dynamic_cast<KernelBench&>(bench); }

  Job job_for(const ResolvedVariant& resolved);
  void note_clock(double clock_mhz);
};

}  // namespace warpsweep
