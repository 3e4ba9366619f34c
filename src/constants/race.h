// Decides from runs that took turns whether a change is worth a patch. It needs no device and reads no file.
#pragma once

#include "constants/findings.h"
#include "constants/workshop.h"

namespace warpsweep::constants {

struct Race {
  std::vector<Outcome> before;
  std::vector<Outcome> after;  // As many, and at least one.
  bool is_exact = true;
};

// How the texts of its two sides differ, but for what is surely a time or the size of a launch.
std::optional<std::string> changed_text(const Race& race, const Reference& reference, const Changes& changes);

std::optional<Patch> patch_from(const Race& race, const Changes& changes);

}  // namespace warpsweep::constants
