#pragma once

#include <map>

#include "commands/tune/freedom.h"
#include "results/row.h"

// From the evidence on one saved launch to what may go into the program. It needs no device and reads no file.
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

  double saved_us() const;  // A class that it would slow down keeps its own shape, unless a macro changes.
  std::uint64_t checked_launches() const;
  bool is_confirmed() const;
};

struct Withdrawal {
  // The gravest first.
  enum class Cause : std::uint8_t { faults, checker_finding, differs, unchecked_array, refused, no_faster };
  Cause cause;
  capture::Proposal proposal;
  std::string finding;  // The checker's.
};

enum class Replay : std::uint8_t { not_swept, fails, proves_nothing, holds };

struct Proposals {
  Replay replay = Replay::not_swept;
  const Row* own = nullptr;
  std::optional<Tie> tie;
  std::vector<Prospect> candidates;  // The best first.
  std::vector<Withdrawal> withdrawn;

  void withdraw(std::size_t candidate, Withdrawal::Cause cause, std::string finding = "");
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

Proposals propose(const SweepEvidence& evidence);
// Adds those of another study, whose rows are the `variants`, by their rivals' names, and the baseline. A lower value
// counts only if it is wrong with the program's own launch, since otherwise it may be a capacity.
void propose_rebuilds(Proposals& proposals, const SweepEvidence& evidence,
                      const std::map<std::string, capture::Proposal>& variants);

// How the run with the trials ended. Unless that was well, only their failures count.
enum class RunEnd : std::uint8_t { well, early, by_fault };

void take_trials(Proposals& proposals, const KernelProfile& tried, RunEnd end);

// What shows in one launch of a kernel that its threads race holds for all its others.
bool shows_a_race(const Proposals& proposals, const Freedom& freedom);

}  // namespace warpsweep
