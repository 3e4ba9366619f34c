#pragma once

#include "base/shape.h"
#include "base/spawn.h"
#include "capture/recording.h"

namespace warpsweep {

// What the capture libraries save, beside the times of all launches.
struct SavingRule {
  std::string kernel_pattern;  // A POSIX extended regular expression. Empty for every kernel.
  std::int64_t launch = 1;     // Of each kernel, from 1. With 0 none is saved.
  std::int64_t max_bytes = std::int64_t{4} << 30;
};

// The command, with the capture libraries recording into `folder`.
Command watched(Command command, const SavingRule& rule, const std::filesystem::path& folder);

struct WatchedKernel {
  capture::RecordedLaunch launch;  // The chosen one, or else the first.
  bool has_chosen_launch = false;
  capture::Tally tally;
  std::filesystem::path recording;

  std::optional<Shape> work_group() const;  // None where the program left it to the driver.
  std::optional<Shape> groups() const;
};

struct Watch {
  std::vector<WatchedKernel> kernels;  // The costliest first.
  std::set<std::string> problems;      // What kept a library from working.

  double total_us() const;
};

// Once the program has ended.
Watch read_watch(const std::filesystem::path& folder);

}  // namespace warpsweep
