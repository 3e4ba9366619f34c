#pragma once

#include "sweep/problem_space.h"
#include "sweep/rounds.h"

namespace warpsweep {

// Races the contenders among the rows, and gives them the samples of that race. `drift` holds, by variant, how much
// slower the device was in its cohort. Where there was only one cohort, its candidates go on with the samples they
// have.
void run_final(Session& session, const ProblemSpace& space, const RaceLimits& limits, const std::vector<Row*>& rows,
               const std::map<std::int64_t, double>& drift, std::deque<Candidate> only_cohort);

}  // namespace warpsweep
