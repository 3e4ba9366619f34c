#pragma once

#include "plan/status.h"

namespace warpsweep {

// Runs `action` again after a PassingFault. Only a few times, since a variant that exhausts the memory is always
// killed.
template <class Action>
auto retrying(const Action& action) {
  constexpr int most_attempts = 4;
  for (int attempt = 1;; ++attempt) {
    try {
      return action();
    } catch (const PassingFault&) {
      if (attempt == most_attempts) throw;
    }
  }
}

}  // namespace warpsweep
