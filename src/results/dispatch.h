#pragma once

#include <functional>

#include "results/results.h"

namespace warpsweep {

// Which variant of one study to use for each problem that was measured. It points into the results.
struct Dispatch {
  struct Entry {
    NamedValues problem;                 // After the card's name, where there are several.
    std::optional<std::size_t> variant;  // None where the problem has no winner.
    double loss = 0;                     // Against the problem's fastest row: 0.05 is 5% slower.
    const Row* row = nullptr;            // Any of the problem.
    const DeviceInfo* device = nullptr;  // Null where the result does not describe it.
  };

  std::string study;
  std::vector<const Row*> variants;  // A row of each. The best single one is the last, if it is not among the others.
  std::vector<Entry> entries;
  std::size_t best_single = 0;
  std::size_t unserved = 0;  // Problems for which that one has no verified time.
  double worst_loss = 0;     // Of that one, on the others.
};

using RowTest = std::function<bool(const Row&, const DeviceInfo*)>;

// The fewest variants that stay within `allowed_loss` of every problem's winner. A later result overrides an earlier
// one's problem. Only rows that pass `may_serve` count. Throws InputError.
std::vector<Dispatch> plan_dispatch(const std::vector<Results>& results, double allowed_loss, const RowTest& may_serve);

}  // namespace warpsweep
