#pragma once

#include "commands/tune/capture.h"
#include "commands/tune/proposals.h"

namespace warpsweep {

constexpr const char* own_rival = "own";

// A study of a saved launch with other values of its macros.
struct MacroSweep {
  std::string study;
  std::filesystem::path config;
  std::map<std::string, capture::Proposal> variants;  // By the names of their rivals.
};

// One saved launch of a kernel, with what `tune` has found for it so far.
struct Part {
  const CapturedKernel* kernel;
  const SavedLaunch* saved;
  Proposals proposals;
  std::optional<MacroSweep> macros;
};

}  // namespace warpsweep
