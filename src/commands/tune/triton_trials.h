// Joins what came of Triton's configs to the rest of a tuning.
#pragma once

#include "commands/tune/proposals.h"
#include "results/results.h"
#include "triton/records.h"

namespace warpsweep {

// Notes in the candidates at which sizes they agreed. Gives the trials as a library would have recorded them.
KernelProfile merge_triton_trials(Proposals& proposals, const std::string& id, const std::vector<LaunchClass>& classes,
                                  const std::vector<triton::GridTally>& tallies);

// Where the program's own configs disagree, the study's reference may be the wrong one. So no row of it is verified,
// and none is condemned.
void dispute_study(Results& results, const std::string& study);

}  // namespace warpsweep
