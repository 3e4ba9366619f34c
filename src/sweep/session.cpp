#include "sweep/session.h"

#include <cmath>

#include "base/clock.h"
#include "base/invariant.h"

namespace warpsweep {

KernelBench& Session::kernel_bench() const {
  require_that(kernels != nullptr, "only a study of kernels asks for their bench");
  return *kernels;
}

Job Session::job_for(const ResolvedVariant& resolved) {
  const TimeSpent spent(wall_s["compile"]);
  return make_job(resolved, device, compiler);
}

// A driver may state a typical clock, which the card exceeds. Less than a percent is the reading's own error.
void Session::note_clock(double clock_mhz) {
  if (clock_mhz > 1.01 * static_cast<double>(top_clock_mhz)) top_clock_mhz = std::llround(clock_mhz);
}

}  // namespace warpsweep
