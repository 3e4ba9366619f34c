#pragma once

#include "commands/tune/capture.h"
#include "commands/tune/rival_proposals.h"

namespace warpsweep {

// One saved launch of a kernel, with what `tune` has found for it so far.
struct Part {
  const CapturedKernel* kernel;
  const SavedLaunch* saved;
  Proposals proposals;
  std::optional<RivalStudy> rivals;
};

}  // namespace warpsweep
