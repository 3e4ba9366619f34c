#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "judge/doubt.h"

namespace warpsweep {

// Names a plan between the main process and its device worker.
using PlanId = std::uint64_t;

// What a worker is waiting for, which decides its deadline.
// A kernel that is `starting` may still be compiled by the driver, or may have begun.
enum class Phase { preparing, compiling, starting, running, sampling };

enum class Cache { cold, warm };
constexpr auto names_of(Cache /*tag*/) { return std::array{"cold", "warm"}; }

struct BenchOptions {
  std::uint64_t seed = 0;
  bool has_guards = true;              // Off under a sanitizer, which sees only the ends of an allocation.
  std::int64_t support_threads = 256;  // In a group of the support kernels, on a GPU.
  bool reads_kernel_stamps = false;
  bool measures_energy = false;
};

// Which kept output a plan's output equals, or else how it differs from the first of them.
struct Agreement {
  std::optional<PlanId> match;
  std::string mismatch;
  Doubt doubt;  // Why a match proves little.
  std::string note;
  std::int64_t not_finite = 0;  // Values of an output that was kept.
};

// What a kernel that watched the card for some milliseconds saw.
struct CardState {
  double clock_mhz = 0;
  double lost_share = 0;  // Of the time, to other processes.
};

enum class Timing { gated, ungated, kernel, host, kernels, wall };
constexpr auto names_of(Timing /*tag*/) { return std::array{"gated", "ungated", "kernel", "host", "kernels", "wall"}; }

// How an instrumented plan uses its last buffer. That starts as `start` and zeros, and ends with a log whose length is
// its first word.
struct FindingsLayout {
  std::string start;
  std::int64_t fixed_bytes = 0;
  std::int64_t record_bytes = 0;
  std::int64_t most_records = 0;
};

struct Sample {
  double time_us = 0;
  std::int64_t batch = 1;
  Timing timing = Timing::gated;
  Doubt doubt;  // Of a whole program, whose every run is compared.
};

}  // namespace warpsweep
