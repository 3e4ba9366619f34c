#pragma once

#include <map>
#include <optional>

#include "sweep/wide_fills.h"

namespace warpsweep {

// Puts a match on the timed fills to the test of the wide ones, for one problem. The first kept job chooses them.
class SecondLook {
 public:
  explicit SecondLook(Bench& bench) : bench_(bench) {}

  // `first` is what the job's check against `expected` gave. Throws RowFailure where the job is wrong already.
  Agreement after(Agreement first, const Job& job, const Job& expected);
  void forget(const Job& expected);

 private:
  struct Trial {
    WideFills fills;
    std::map<PlanId, std::optional<Job>> expected;  // By the kept job. None where that fails on these fills.
  };

  std::optional<Agreement> check(Trial& trial, const Job& job, const Job& expected);
  std::optional<Agreement> check_leniently(const Job& job, const Job& expected);

  Bench& bench_;
  bool has_chosen_ = false;
  std::optional<Trial> widest_;
  std::optional<Trial> without_negative_counts_;
};

}  // namespace warpsweep
