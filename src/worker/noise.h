#pragma once

#include "worker/run_result.h"

namespace warpsweep {

// Runs the plan again: at three points on each of two lines through its float inputs, and once unmoved.
// That adds to its outputs' noise, unless the last run shows a race.
void measure_noise(SupportKernels& support, RunResult& result, const PhaseListener& announce);

// Whether another round could tell more.
bool can_measure_noise(const RunResult& result);

// Whether the margin is so wide that one of the result's outputs would also match on other random inputs.
bool passes_on_other_inputs(SupportKernels& support, RunResult& result, const Output& output, const Criteria& how,
                            const PhaseListener& announce);

// The plan's result on other values of its random fills. `draw` numbers them from 1.
RunResult on_other_inputs(SupportKernels& support, RunResult& result, std::uint64_t draw,
                          const PhaseListener& announce);

// With the plan's own tolerance, and no noise yet.
Criteria criteria_for(const Plan& plan, const Output& actual, Output& expected);

}  // namespace warpsweep
