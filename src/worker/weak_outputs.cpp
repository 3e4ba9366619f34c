#include "worker/weak_outputs.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/invariant.h"
#include "plan/measurement.h"
#include "worker/noise.h"

namespace warpsweep {
namespace {

Doubt doubt_about_update(SupportKernels& support, RunResult& result, Output& output) {
  const Buffer& description = output.description();
  if (description.fill.kind == Fill::Kind::none || !result.was_run()) return {};
  const PlanRunner runner = result.runnable.runner();
  GuardedBuffer& buffer = **std::ranges::find(runner.buffers(), description, &GuardedBuffer::description);
  buffer.refill();
  const Output before(support, buffer, result.plan(), Pattern::first);
  const std::int64_t changed = support.compare(before.region(), output.region()).count;
  if (changed == 0)
    return {
        DoubtCause::wrote_nothing,
        fmt::format(
            "the kernel wrote nothing: '{}' still holds its fill; check the sizes, the scalars and the inputs' fill",
            description.name)};
  constexpr int roundings = 8;
  Criteria clearly = criteria_for(result.plan(), before, output);
  if (clearly.margin.allows_noise) clearly.margin.rtol *= roundings;
  if (2 * support.compare(before.region(), output.region(), clearly).count >= changed) return {};
  return {
      DoubtCause::small_update,
      fmt::format(
          "the update of '{}' is too small to tell from rounding or the tolerance; make the step larger, or its fill "
          "smaller",
          description.name)};
}

Doubt doubt_about_values(SupportKernels& support, const Plan& plan, const Output& output) {
  const std::string& name = output.description().name;
  if (const Survey survey = support.survey(output.region(), output.poison()); survey.telling == 0) {
    return {DoubtCause::no_values,
            fmt::format("every value of '{}' is {}, which proves nothing; give the inputs a fill that suits the kernel",
                        name, survey.not_finite == 0 ? "zero" : "infinite, NaN or zero")};
  }
  const double atol = plan.tolerance.atol.value_or(0);
  if (atol == 0 || support.survey(output.region(), output.poison(), atol).telling > 0) return {};
  return {DoubtCause::no_values,
          fmt::format("every value of '{}' is within atol of zero, which proves nothing; lower atol", name)};
}

constexpr std::int64_t most_flags = 16;  // So few values beside a telling output may well stay as they are.

// Nearly all its values are one and the same, as where a conversion saturates.
bool is_flat(SupportKernels& support, const Output& output) {
  const Region& all = output.region();
  const Fill middle{Fill::Kind::constant, support.read_bits(all, all.scalars / 2)};
  return 100 * support.compare_with_fill(all, middle, 0).count <= all.scalars;
}

// An output that stays exactly as it is, and is not flat, comes from the indexes alone.
bool hardly_changes(SupportKernels& support, const RunResult& result, Output& output, const Output& redrawn) {
  constexpr int roundings = 4;
  if (output.region().scalars <= most_flags) return false;  // A maximum hardly moves, and yet its last bits tell.
  const std::int64_t changed = support.compare(redrawn.region(), output.region()).count;
  if (output.description().fill.kind != Fill::Kind::none && changed == 0) return is_flat(support, output);
  if (output.description().fill.kind == Fill::Kind::none && 100 * changed <= output.region().scalars &&
      is_flat(support, output))
    return changed == 0 || support.read_bits(output.region(), output.region().scalars / 2) != 0;
  Criteria clearly = criteria_for(result.plan(), redrawn, output);
  if (clearly.margin.allows_noise) clearly.margin.rtol *= roundings;
  return changed > 0 && 20 * support.compare(redrawn.region(), output.region(), clearly).count < changed;
}

// Data that the user chose, in a file or as a constant to count with, gives the outputs that it gives.
Doubt doubt_about_inputs(SupportKernels& support, RunResult& result, const PhaseListener& announce) {
  const auto is_a_stand_in = [](const Buffer& buffer) {
    const bool is_zero = buffer.fill.kind == Fill::Kind::constant && buffer.fill.first_bits == 0;
    return !buffer.placement && buffer.variable.empty() &&
           (buffer.fill.kind == Fill::Kind::random || (is_zero && buffer.role == Role::input));
  };
  const auto is_from_file = [](const Buffer& buffer) { return buffer.fill.kind == Fill::Kind::file; };
  const Plan& plan = result.plan();
  if (plan.launches().empty() || std::ranges::none_of(plan.buffers, is_a_stand_in) ||
      std::ranges::any_of(plan.buffers, is_from_file))
    return {};
  const RunResult redrawn = on_other_inputs(support, result, 1, announce);
  for (std::size_t i = 0; i < result.outputs.size(); ++i) {
    if (!hardly_changes(support, result, result.outputs[i], redrawn.outputs[i])) return {};
  }
  return {DoubtCause::unmoved,
          fmt::format("'{}' hardly depends on the inputs, which proves little; give them a fill that suits the kernel",
                      result.outputs.front().description().name)};
}

}  // namespace

Doubt doubt_about(SupportKernels& support, RunResult& result, const PhaseListener& announce) {
  require_that(result.is_detached, "outputs are detached before their buffers are filled again");
  Doubt of_any;
  Doubt of_an_array;
  bool is_one_telling = false;
  for (Output& output : result.outputs) {
    Doubt doubt = doubt_about_update(support, result, output);
    // An array that held given data, and now holds zeros, shows where the kernel cleared it. Expected files cannot tell
    // that, and leave it to the run that matches them.
    const bool may_be_cleared =
        !doubt && output.description().fill.kind == Fill::Kind::file && !result.plan().tolerance.atol;
    if (!doubt) doubt = doubt_about_values(support, result.plan(), output);
    is_one_telling |= !doubt;
    if (!of_any || of_any.cause == DoubtCause::wrote_nothing) of_any = doubt;
    const bool is_cleared = may_be_cleared && doubt && support.survey(output.region(), output.poison()).not_finite == 0;
    if (!of_an_array && !is_cleared && output.region().scalars > most_flags) of_an_array = doubt;
  }
  if (!is_one_telling) return of_any;
  if (of_an_array) return {DoubtCause::one_weak_output, "for one of the outputs, " + of_an_array.text};
  return doubt_about_inputs(support, result, announce);
}

}  // namespace warpsweep
