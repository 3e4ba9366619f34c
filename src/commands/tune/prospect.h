// What one proposal would gain, by the rows of a sweep.
#pragma once

#include "commands/tune/freedom.h"
#include "results/row.h"

namespace warpsweep {

// What a candidate does for one class of launch.
struct ClassGain {
  LaunchClass launches;
  double speedup = 1;
  std::uint64_t checked_launches = 0;  // In the program.
  bool is_confirmed = false;           // Early and late.
};

struct Prospect {
  capture::Proposal proposal;
  const Row* row = nullptr;
  std::vector<ClassGain> gains;  // Of the classes that it changes.
  bool is_race_checked = false;

  double saved_us() const;  // A class that it would slow down keeps its own shape, unless all share the new code.
  std::uint64_t checked_launches() const;
  bool is_confirmed() const;
  bool regroups_threads() const;  // So that they may race in a new way. Triton's compiler sees to that itself.
  bool holds_for_any_input(const Freedom& freedom) const;  // By the kernel's code, once it has held for one.
};

struct SweepEvidence {
  const capture::RecordedLaunch& launch;
  const Freedom& freedom;
  const KernelProfile& kernel;
  const std::vector<LaunchClass>& classes;  // For which the launch stands.
  std::vector<const Row*> rows;
  double least_saving_us = 0;               // Less would not show in the program's time.
  std::optional<double> restarted_from_us;  // The launch's time in the program, where the sweep starts from other data.
};

bool has_passed(const Row* row);
capture::Proposal proposal_in(const Row& row, const capture::GridRule& rule, const capture::Geometry& own);

// Adds the row's prospect, if it is worth an edit. `own` is the row of the program's own launch.
void add_prospect(std::vector<Prospect>& prospects, const Row& row, const capture::Proposal& proposal,
                  const SweepEvidence& evidence, const Row* own);
void keep_the_fastest(std::vector<Prospect>& prospects, std::size_t most);
bool is_worth_an_edit(const Prospect& candidate);
void sort_by_merit(std::vector<Prospect>& prospects);

}  // namespace warpsweep
