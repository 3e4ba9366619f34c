// Joins the hook's trials to those of the capture libraries.
#pragma once

#include "commands/tune/proposals.h"
#include "triton/records.h"

namespace warpsweep {

// Notes in the candidates at which sizes they agreed. Gives the trials as a library would have recorded them.
KernelProfile merge_triton_trials(Proposals& proposals, const std::string& id, const std::vector<LaunchClass>& classes,
                                  const std::vector<triton::GridTally>& tallies);

}  // namespace warpsweep
