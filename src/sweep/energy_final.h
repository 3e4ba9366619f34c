#pragma once

#include "sweep/problem_space.h"
#include "sweep/rounds.h"

namespace warpsweep {

// Measures the power of the most frugal rows again and again, until their energies are told apart or are tied.
void run_energy_final(Session& session, const ProblemSpace& space, std::vector<Row*> rows);

}  // namespace warpsweep
