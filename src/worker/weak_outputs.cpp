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

std::string doubt_about_values(SupportKernels& support, const Plan& plan, const Output& output) {
  const std::string& name = output.description().name;
  if (const Survey survey = support.survey(output.region(), output.poison()); survey.telling == 0) {
    return fmt::format("every value of '{}' is {}, which proves nothing; give the inputs a fill that suits the kernel",
                       name, survey.not_finite == 0 ? "zero" : "infinite, NaN or zero");
  }
  const double atol = plan.tolerance.atol.value_or(0);
  if (atol == 0 || support.survey(output.region(), output.poison(), atol).telling > 0) return "";
  return fmt::format("every value of '{}' is within atol of zero, which proves nothing; lower atol", name);
}

}  // namespace

std::string doubt_about(SupportKernels& support, RunResult& result) {
  constexpr std::int64_t most_flags = 16;  // So few values beside a telling output may well stay zero.
  std::string of_any;
  std::string of_an_array;
  bool is_one_telling = false;
  for (Output& output : result.outputs) {
    std::string doubt = doubt_about_update(support, result, output);
    // An array that held given data, and now holds zeros, shows where the kernel cleared it. Expected files cannot tell
    // that, and leave it to the run that matches them.
    const bool may_be_cleared =
        doubt.empty() && output.description().fill.kind == Fill::Kind::file && !result.plan().tolerance.atol;
    if (doubt.empty()) doubt = doubt_about_values(support, result.plan(), output);
    is_one_telling |= doubt.empty();
    if (of_any.empty() || of_any.starts_with(wrote_nothing)) of_any = doubt;
    const bool is_cleared =
        may_be_cleared && !doubt.empty() && support.survey(output.region(), output.poison()).not_finite == 0;
    if (of_an_array.empty() && !doubt.empty() && !is_cleared && output.region().scalars > most_flags)
      of_an_array = doubt;
  }
  if (!is_one_telling) return of_any;
  return of_an_array.empty() ? "" : partly_telling + of_an_array;
}

}  // namespace warpsweep
