#pragma once

#include "commands/tune/part.h"
#include "commands/tune/tuning.h"
#include "results/results.h"

// Puts what was found into words and figures. Nothing is decided here.
namespace warpsweep {

KernelSummary summary_of(const CapturedKernel& kernel, bool shows_saved_launch);

struct Circumstances {
  // Why no run of the program could confirm anything. It continues "It is not confirmed: ...".
  std::optional<std::string> unconfirmed;
  bool shows_saved_launch = false;
  bool has_source = false;
};

void add_findings(KernelSummary& summary, const std::vector<const Part*>& parts, const Results& results,
                  const Circumstances& circumstances);

}  // namespace warpsweep
