#include "worker/noise.h"

#include <algorithm>

namespace warpsweep {
namespace {

constexpr int most_rounds = 8;

// Inputs move by their own last bits, but no less than the finest output can show. Large steps suit the coarsest type.
double step_share(const PlanRunner& runner, Scalar input, bool is_large) {
  Scalar coarsest = input;
  Scalar finest_output = Scalar::bf16;
  for (GuardedBuffer* buffer : runner.buffers()) {
    const Scalar scalar = buffer->description().type.scalar;
    const bool is_compared = buffer->description().is_compared();
    if (has_rounding_noise(scalar) && (is_compared || buffer->can_move())) coarsest = std::min(coarsest, scalar);
    if (is_compared) finest_output = std::max(finest_output, has_rounding_noise(scalar) ? scalar : Scalar::f64);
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
void with_inputs_restored(const PlanRunner& runner, const std::function<void()>& work) {
  const auto restore = [&] {
    move_inputs(runner, {});
    for (GuardedBuffer* buffer : runner.buffers()) buffer->repair_guards();
  };
  try {
    work();
  } catch (const RowFailure&) {
    restore();
    throw;
  }
  restore();
}

RunResult run_again(SupportKernels& support, const RunResult& result, PlanRunner& runner,
                    const PhaseListener& announce) {
  runner.poison(Pattern::first);
  runner.reset();
  runner.run(announce);
  return {support, result.runnable, runner, Pattern::first};
}

void add_to_noise(SupportKernels& support, RunResult& result, const RunResult& from, const RunResult& to,
                  const Move& move) {
  for (std::size_t i = 0; i < to.outputs.size(); ++i)
    support.add_noise(to.outputs[i].region(), from.outputs[i].region(), result.outputs[i].noise(), move);
  support.device().finish();
}

void measure_along_lines(SupportKernels& support, RunResult& result, PlanRunner& runner,
                         const PhaseListener& announce) {
  const auto run_at = [&](const Move& move) {
    move_inputs(runner, move);
    return run_again(support, result, runner, announce);
  };
  const auto round = static_cast<std::uint64_t>(result.noise_rounds);
  for (const bool is_large : {false, true}) {
    for (int steps = 1; steps <= 3; ++steps) {
      const Move move{0x1234567U * (2 * round + (is_large ? 1 : 0)), steps, is_large,
                      step_share(runner, Scalar::f64, is_large)};
      add_to_noise(support, result, result, run_at(move), move);
    }
  }
  // What a cancellation leaves, as of 1 + tanh(x), hardly moves. Other random inputs show what it was left of.
  constexpr std::uint64_t draws = 8;
  for (std::uint64_t draw = draws * round; round > 1 && draw < draws * (round + 1); ++draw) {
    RunResult elsewhere = run_at({.draw = draw});
    elsewhere.detach();
    const Move move{draw, 3, true, step_share(runner, Scalar::f64, true), draw};
    add_to_noise(support, result, elsewhere, run_at(move), move);
  }
}

}  // namespace

bool can_measure_noise(const RunResult& result) { return result.is_repeatable && result.noise_rounds < most_rounds; }

void measure_noise(SupportKernels& support, RunResult& result, const PhaseListener& announce) {
  result.detach();
  PlanRunner runner = result.runnable.runner();
  const bool has_inputs = result.was_run() && std::ranges::any_of(runner.buffers(), &GuardedBuffer::can_move);
  result.noise_rounds = has_inputs ? result.noise_rounds + 1 : most_rounds;
  if (!has_inputs) return;
  with_inputs_restored(runner, [&] { measure_along_lines(support, result, runner, announce); });
  const RunResult again = run_again(support, result, runner, announce);
  for (std::size_t i = 0; i < again.outputs.size(); ++i) {
    Output& output = result.outputs[i];
    Criteria how = criteria_for(result.plan(), again.outputs[i], output);
    how.rule = Criteria::Rule::as_a_repeat;
    if (is_float(output.region().scalar)) how.noises = {output.noise()};
    result.is_repeatable &= support.compare(again.outputs[i].region(), output.region(), how).count == 0;
  }
  if (!result.is_repeatable) std::ranges::for_each(result.outputs, &Output::forget_noise);
}

RunResult on_other_inputs(SupportKernels& support, RunResult& result, std::uint64_t draw,
                          const PhaseListener& announce) {
  PlanRunner runner = result.runnable.runner();
  const auto draw_all = [&](std::uint64_t number) {
    for (GuardedBuffer* buffer : runner.buffers()) buffer->draw_again(number);
  };
  draw_all(draw);
  RunResult other = run_again(support, result, runner, announce);
  draw_all(0);
  for (GuardedBuffer* buffer : runner.buffers()) buffer->repair_guards();
  return other;
}

bool passes_on_other_inputs(SupportKernels& support, RunResult& result, const Output& output, const Criteria& how,
                            const PhaseListener& announce) {
  if (!result.was_run()) return false;
  PlanRunner runner = result.runnable.runner();
  // Beside data from files, an output's own fill may be all that is drawn, and the kernel may never read that.
  const bool has_files = std::ranges::any_of(
      runner.buffers(), [](GuardedBuffer* buffer) { return buffer->description().fill.kind == Fill::Kind::file; });
  const auto is_drawn = [&](GuardedBuffer* buffer) {
    const Buffer& described = buffer->description();
    return described.fill.kind == Fill::Kind::random && buffer->can_move() &&
           (!has_files || described.role == Role::input);
  };
  if (std::ranges::none_of(runner.buffers(), is_drawn)) return false;
  bool passes = false;
  with_inputs_restored(runner, [&] {
    for (std::uint64_t draw = 1; draw <= 3 && !passes; ++draw) {
      move_inputs(runner, {.draw = draw});
      const RunResult other = run_again(support, result, runner, announce);
      const Region& region = other.outputs.at(&output - result.outputs.data()).region();
      passes = support.compare(region, output.region(), how).count == 0;
    }
  });
  return passes;
}

Criteria criteria_for(const Plan& plan, const Output& actual, Output& expected) {
  const Scalar scalar = expected.region().scalar;
  const double small_value = is_float(scalar) ? expected.magnitude_at(0.1) : 0;
  // A buffer with a fill is never poisoned, and may hold those bits by chance.
  constexpr std::uint64_t no_poison = 1;
  Margin margin = margin_for(plan, scalar, small_value);
  // The user's tolerance was meant for the timed fills. Wider ones give larger values, and sums that cancel.
  if (plan.is_second_look && is_float(scalar)) {
    constexpr double growth = 64;  // Of a product of two inputs.
    margin = {margin.rtol, growth * margin.atol, plan.tolerance.rtol ? expected.magnitude_at(0.9) : 0, true};
  }
  return {.margin = margin,
          .poison = actual.description().fill.kind == Fill::Kind::none ? actual.poison() : no_poison,
          .precision = precision_of(expected.description().type.scalar),
          .small_value = small_value};
}

}  // namespace warpsweep
