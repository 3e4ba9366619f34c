#include "commands/tune/sweep_request.h"

#include <algorithm>
#include <cmath>

#include "base/invariant.h"
#include "base/text.h"
#include "commands/tune/rival_study.h"
#include "commands/tune/source_tuning.h"

namespace warpsweep {
namespace {

SweepSettings settings_for(const SavedLaunch& saved, const DeviceInfo& device) {
  const bool adds_in_any_order = saved.traits().atomic_float_bytes > 0;
  const bool is_own_device = device.name == trimmed(saved.launch().device) && device.backend == saved.launch().backend;
  return {.varies_threads = saved.freedom.rule.takes_any_size,
          .is_exact =
              is_own_device && saved.freedom.is_portable && !adds_in_any_order && !saved.freedom.rule.takes_any_size,
          .is_warm = std::cmp_less_equal(2 * saved.launch().data_bytes(), device.cache_bytes)};
}

// A long launch gets fewer shapes. Each runs with five numbers of threads if those are swept.
Freedom freedom_in_time(const SavedLaunch& saved, bool has_named_shapes) {
  const std::size_t trials = saved.affordable_trials();
  const std::size_t fitting =
      saved.freedom.rule.takes_any_size ? std::max<std::size_t>(trials / 5, 2) : std::max<std::size_t>(trials, 4);
  return has_named_shapes ? saved.freedom : thinned(saved.freedom, fitting);
}

}  // namespace

// The sweep only has to find the leaders, since the program itself times them again.
RunRequest sweep_of(std::vector<Part>& parts, const std::vector<CapturedKernel>& kernels, const TuneRequest& wanted,
                    double program_us, OutFolder& out, DeviceFinder& finder) {
  require_that(!parts.empty(), "a sweep has a part");
  RunRequest request = wanted.sweep;
  const std::vector<Shape>& shapes = wanted.capture.shapes;
  const capture::RecordedLaunch& first = parts.front().saved->launch();
  const DeviceInfo device = request.devices.empty()
                                ? device_like(first, finder)
                                : finder.choose(comma_separated(request.devices).front(), {first.backend}).front();
  double longest_us = 0;
  std::set<std::string> devices;
  for (Part& part : parts) {
    const DeviceInfo own = request.devices.empty() ? device_like(part.saved->launch(), finder) : device;
    if (own.backend != device.backend || devices.empty()) devices.insert(own.id);
    const SweepSettings settings = settings_for(*part.saved, device);
    part.saved->config.write(freedom_in_time(*part.saved, !shapes.empty()), settings);
    request.studies.push_back(part.saved->config.path());
    const bool is_costly = part.kernel->profile.total_us() >= least_costly_share * program_us ||
                           !wanted.capture.rule.kernel_pattern.empty();
    // With the source, the host's code follows a macro by itself.
    if (is_costly || part.kernel->triton)
      part.rivals = write_rival_study(part, {own, kernels, shapes, settings.is_warm, !wanted.source}, out);
    if (part.rivals) request.studies.push_back(part.rivals->config);
    longest_us = std::max(longest_us, part.saved->time_us);
  }
  if (request.devices.empty()) request.devices = {devices.begin(), devices.end()};
  // A wrong shape may never end.
  if (double& timeout_s = request.compile.deadlines.run_s; !request.names_timeout)
    timeout_s = std::max(std::min(timeout_s, std::ceil(2 + 20 * longest_us / 1e6)), std::ceil(3 * longest_us / 1e6));
  request.checks_winners = false;  // The proposals are checked instead.
  SweepOptions& options = request.options;
  options.explains_only_leaders = true;
  if (options.samples.least_samples == first_look) options.cohort_s = 0.5;
  if (!options.final_s) options.final_s = device.is_gpu ? 0.1 : 0.5;
  return request;
}

}  // namespace warpsweep
