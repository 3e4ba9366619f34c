#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>

#include "analysis/race.h"
#include "results/results.h"

namespace warpsweep {

struct Shard {
  std::size_t index = 0;
  std::size_t count = 1;
};

enum class Strategy { random, guided };
constexpr auto names_of(Strategy /*tag*/) { return std::array{"random", "guided"}; }

struct SweepOptions {
  std::uint64_t seed = 1;
  RaceLimits samples;
  std::optional<double> final_s;  // The time that one problem's contenders may take; by default it suits the device.
  std::optional<std::size_t> budget;    // Variants of each problem.
  std::optional<double> time_budget_s;  // For each device, shared out among its problems.
  Strategy strategy = Strategy::random;
  bool stops_early = false;
  std::shared_ptr<const Results> earlier;  // A guided search starts from it.
  Shard shard;
  bool reads_kernel_stamps = false;  // In place of events.
  bool measures_energy = false;
  Objective objective = Objective::time;
  // A cohort's sampling stops after this long, even short of the least samples. For runs that are timed again
  // elsewhere.
  std::optional<double> cohort_s;
  bool explains = true;
  bool explains_only_leaders = false;  // The fastest three and the baseline, while a few seconds last.
  bool counts = false;
  bool saves_outputs = false;
  bool saves_evidence = false;
};

}  // namespace warpsweep
