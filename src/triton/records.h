// What the hook leaves for the main process. scripts/triton_hook/warpsweep_triton/records.py has the same types.
#pragma once

#include <filesystem>

#include "capture/recording.h"

namespace warpsweep::triton {

using Values = std::map<std::string, std::int64_t>;

// Who chose the program's own config.
enum class Origin : std::uint8_t { call, autotune, compiler };

struct Variant {
  Values values;
  std::string text;        // As a triton.Config.
  bool is_listed = false;  // In the program's own autotune list.
  capture::Sizes groups{};
  std::string binary;  // In the hook's folder.
  std::int64_t shared_bytes = 0;

  capture::Geometry geometry() const;
};

// The other configs, for the program's calls with this grid and these integers.
struct Sample {
  capture::Sizes groups{};
  std::vector<std::int64_t> integers;
  std::vector<Variant> variants;
};

struct Kernel {
  std::string call;
  Origin origin = Origin::call;
  Values own;
  std::optional<std::string> hindrance;  // It continues "It keeps its Triton config: ...".
  std::vector<Sample> samples;

  const Sample* sample_like(const capture::RecordedLaunch& launch) const;  // Null where none has its grid.
};

// None for a kernel that is not Triton's.
std::optional<Kernel> read_kernel(const std::filesystem::path& hook_folder, const std::string& id);

struct Trials {
  capture::TrialTally tally;
  bool is_exact = true;
  std::vector<std::string> sizes;
};

// What one process did with a kernel's calls of one grid.
struct GridTally {
  std::string id;
  capture::Sizes groups{};
  bool is_in_trial = false;
  std::uint64_t last_tried = 0;  // Among its calls, from 1.
  std::vector<Trials> trials;    // For each config of the orders.
  std::uint64_t changed_launches = 0;
  std::optional<std::string> changed_id;  // Of the kernel that ran in its place.
};

std::vector<GridTally> read_tallies(const std::filesystem::path& run_folder);

}  // namespace warpsweep::triton
