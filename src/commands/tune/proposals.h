#pragma once

#include "commands/tune/prospect.h"

// From the evidence on one saved launch to what may go into the program. It needs no device and reads no file.
namespace warpsweep {

struct Withdrawal {
  // The gravest first.
  enum class Cause : std::uint8_t {
    list_differs,
    faults,
    checker_finding,
    differs,
    differs_on_random_data,
    unchecked_array,
    refused,
    no_faster
  };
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
  const Row* failed = nullptr;  // The first other shape that did.

  void withdraw(std::size_t candidate, Withdrawal::Cause cause, std::string finding = "");
};

Proposals propose(const SweepEvidence& evidence);

// How the run with the trials ended. Unless that was well, only their failures count.
enum class RunEnd : std::uint8_t { well, early, by_fault };

void take_trials(Proposals& proposals, const KernelProfile& tried, RunEnd end);

// What shows in one launch of a kernel that its threads race holds for all its others.
bool shows_a_race(const Proposals& proposals, const Freedom& freedom);

}  // namespace warpsweep
