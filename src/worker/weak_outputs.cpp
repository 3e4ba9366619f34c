#include "worker/weak_outputs.h"

#include <fmt/format.h>
#include <algorithm>

#include "plan/measurement.h"
#include "worker/noise.h"

namespace warpsweep {
namespace {

std::string doubt_about_update(SupportKernels& support, RunResult& result, Output& output) {
  const Buffer& description = output.description();
  if (description.fill.kind == Fill::Kind::none || result.plan().steps.empty()) return "";
  const PlanRunner runner = result.runnable.runner();
  GuardedBuffer& buffer = **std::ranges::find(runner.buffers(), description, &GuardedBuffer::description);
  buffer.refill();
  const Output before(support, buffer, result.plan(), Pattern::first);
  const std::int64_t changed = support.compare(before.region(), output.region()).count;
  if (changed == 0)
    return fmt::format("{}: '{}' still holds its fill; check the sizes, the scalars and the inputs' fill",
                       wrote_nothing, description.name);
  constexpr int roundings = 8;
  Comparison clearly = comparison_for(result.plan(), before, output);
  if (clearly.margin.allows_noise) clearly.margin.rtol *= roundings;
  if (2 * support.compare(before.region(), output.region(), clearly).count >= changed) return "";
  return fmt::format(
      "the update of '{}' is too small to tell from rounding or the tolerance; make the step larger, or its fill "
      "smaller",
      description.name);
}

}  // namespace

std::string doubt_about(SupportKernels& support, RunResult& result) {
  std::string first;
  for (Output& output : result.outputs) {
    std::string doubt = doubt_about_update(support, result, output);
    if (const Survey survey = support.survey(output.region(), output.poison()); doubt.empty() && survey.telling == 0) {
      doubt =
          fmt::format("every value of '{}' is {}, which proves nothing; give the inputs a fill that suits the kernel",
                      output.description().name, survey.not_finite == 0 ? "zero" : "infinite, NaN or zero");
    }
    if (doubt.empty()) return "";
    if (first.empty() || first.starts_with(wrote_nothing)) first = doubt;
  }
  return first;
}

}  // namespace warpsweep
