#include "worker/noise.h"

#include <algorithm>

namespace warpsweep {
namespace {

constexpr int most_rounds = 8;

// Inputs move by their own last bits, but no less than the finest output can show. Large steps suit the coarsest type.
double step_share(const PlanRunner& runner, Scalar input, bool is_large) {
  Scalar coarsest = input;
  Scalar finest_output = Scalar::f16;
  for (GuardedBuffer* buffer : runner.buffers()) {
    const Scalar scalar = buffer->description().type.scalar;
    const bool is_compared = buffer->description().is_compared();
    if (is_float(scalar) && (is_compared || buffer->can_move())) coarsest = std::min(coarsest, scalar);
    if (is_compared) finest_output = std::max(finest_output, is_float(scalar) ? scalar : Scalar::f64);
  }
  return is_large ? precision_of(coarsest).large_step : precision_of(std::min(input, finest_output)).small_step;
}

void move_inputs(const PlanRunner& runner, Move to) {
  for (GuardedBuffer* buffer : runner.buffers()) {
    to.share = step_share(runner, buffer->description().type.scalar, to.is_large);
    buffer->move_to(to);
  }
}

// Moved data may have led the kernel into the guard zones.
void restore_inputs(const PlanRunner& runner) {
  move_inputs(runner, {});
  for (GuardedBuffer* buffer : runner.buffers()) buffer->repair_guards();
}

RunResult run_again(SupportKernels& support, const RunResult& result, PlanRunner& runner,
                    const PhaseListener& announce) {
  runner.poison(Pattern::first);
  runner.reset();
  runner.run(announce);
  return {support, result.runnable, runner, Pattern::first};
}

void measure_along_lines(SupportKernels& support, RunResult& result, PlanRunner& runner,
                         const PhaseListener& announce) {
  try {
    for (const bool is_large : {false, true}) {
      const std::uint64_t seed =
          0x1234567U * (2 * static_cast<std::uint64_t>(result.noise_rounds) + (is_large ? 1 : 0));
      for (int steps = 1; steps <= 3; ++steps) {
        const Move move{seed, steps, is_large, step_share(runner, Scalar::f64, is_large)};
        move_inputs(runner, move);
        const RunResult moved = run_again(support, result, runner, announce);
        for (std::size_t i = 0; i < moved.outputs.size(); ++i)
          support.add_noise(moved.outputs[i].region(), result.outputs[i].region(), result.outputs[i].noise(), move);
        support.device().finish();
      }
    }
  } catch (const RowFailure&) {
    restore_inputs(runner);
    throw;
  }
  restore_inputs(runner);
}

}  // namespace

bool can_measure_noise(const RunResult& result) { return result.is_repeatable && result.noise_rounds < most_rounds; }

void measure_noise(SupportKernels& support, RunResult& result, const PhaseListener& announce) {
  result.detach();
  PlanRunner runner = result.runnable.runner();
  const bool has_inputs =
      !result.plan().steps.empty() && std::ranges::any_of(runner.buffers(), &GuardedBuffer::can_move);
  result.noise_rounds = has_inputs ? result.noise_rounds + 1 : most_rounds;
  if (!has_inputs) return;
  measure_along_lines(support, result, runner, announce);
  const RunResult again = run_again(support, result, runner, announce);
  for (std::size_t i = 0; i < again.outputs.size(); ++i) {
    Output& output = result.outputs[i];
    Comparison how = comparison_for(result.plan(), again.outputs[i], output);
    how.is_repeat = true;
    if (is_float(output.region().scalar)) how.noises = {output.noise()};
    result.is_repeatable &= support.compare(again.outputs[i].region(), output.region(), how).count == 0;
  }
  if (!result.is_repeatable) std::ranges::for_each(result.outputs, &Output::forget_noise);
}

Comparison comparison_for(const Plan& plan, const Output& actual, Output& expected) {
  const Scalar scalar = expected.region().scalar;
  const double small_value = is_float(scalar) ? expected.small_value() : 0;
  return {.margin = margin_for(plan, scalar, small_value),
          .poison = actual.poison(),
          .precision = precision_of(expected.description().type.scalar),
          .small_value = small_value};
}

}  // namespace warpsweep
