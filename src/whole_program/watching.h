#pragma once

#include "base/command.h"
#include "base/shape.h"
#include "capture/recording.h"

namespace warpsweep {

// The command, with the capture libraries following the orders and recording into `folder`. Throws OutputError.
Command watched(Command command, const capture::Orders& orders, const std::filesystem::path& folder);

using LaunchClass = capture::ClassTally;

struct KernelProfile {
  std::string id;  // The same in every run.
  capture::RecordedLaunch first;
  std::uint64_t launches = 0;
  std::vector<LaunchClass> classes;  // The costliest first. There is at least one.
  std::optional<LaunchClass> rest;   // Those for which the tally had no room.
  bool is_in_trial = false;

  double total_us() const;
  const LaunchClass* find(const capture::Geometry& geometry) const;
};

// What one run of a program launched.
struct ProgramProfile {
  std::vector<KernelProfile> kernels;  // The costliest first.
  std::set<std::string> problems;
  std::optional<std::string> write_failure;  // Kernels are then missing.

  double total_us() const;
  const KernelProfile* find(const std::string& id) const;
};

// Once the program has ended.
ProgramProfile read_profile(const std::filesystem::path& folder);

std::optional<Shape> shape_of(const std::optional<capture::Sizes>& sizes);

}  // namespace warpsweep
