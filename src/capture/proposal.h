// What may take the place of a kernel's launches: another shape, other code, or both.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "capture/geometry.h"

namespace warpsweep::capture {

enum class AxisRule : std::uint8_t {
  fixed,
  same_threads,  // A thread for each item.
  same_groups,   // A group for each item, whose threads share the work.
};

// How a kernel's grid goes with another shape.
struct GridRule {
  std::array<AxisRule, 3> axes{};
  std::array<bool, 3> reads_thread{};
  std::array<bool, 3> reads_group{};
  std::array<bool, 3> may_round_up{};  // Surplus threads do nothing.
  bool takes_any_size = false;         // The threads stride over the items, along x.
  bool may_lose_threads = false;       // The code shows that the others take up their work.
  bool keeps_groups_whole = false;     // Threads that share a barrier or memory stay together.
  bool keeps_warps_whole = false;
  std::optional<std::int64_t> shared_items;  // A group grows to no more threads than a shared array has places for.

  // Threads that differ only in an index that the kernel never reads do the same work, and race with each other.
  bool repeats_work_in(const Geometry& launch) const;
  bool operator==(const GridRule&) const = default;
};

// A kernel's source with another value of one macro, and how its grid follows that.
struct Rebuild {
  std::string macro;
  std::int64_t own_value = 0;
  std::int64_t value = 0;
  std::string source;  // With its headers pasted in.
  std::string options;
  Sizes own_work_group{};
  Sizes threads_times{1, 1, 1};  // This and the next must leave whole groups.
  Sizes threads_over{1, 1, 1};

  bool operator==(const Rebuild&) const = default;
};

// A kernel's PTX, assembled as if it had `__launch_bounds__(threads, groups)`.
struct LaunchBounds {
  std::int64_t threads = 0;
  std::int64_t groups = 0;
  std::int64_t max_registers = 0;
  // Within the tuning's folder. None for a kernel that shares something with its module, so no copy can stand in.
  std::optional<std::string> binary;

  bool operator==(const LaunchBounds&) const = default;
};

// Only Python can work out its grids, so the hook tries and applies it, and the capture libraries pass it over.
struct TritonConfig {
  std::string call;  // The hook's name for the kernel with its types and constants.
  std::map<std::string, std::int64_t> values;
  std::string text;                // As Python.
  std::vector<std::string> sizes;  // The hook's names for those at which it agreed in the program.
  bool is_exact = true;            // To the last bit.

  bool operator==(const TritonConfig&) const = default;
};

// `confirm` and `apply` both take their launches from it. It has at most one kind of other code.
struct Proposal {
  Sizes work_group{1, 1, 1};
  GridRule rule;
  std::optional<std::int64_t> grid_threads;  // For every launch, where the rule takes any size.
  std::optional<Rebuild> rebuild;            // It takes the place of the rule.
  std::optional<LaunchBounds> bounds;
  std::optional<TritonConfig> triton;

  bool changes_code() const { return rebuild || bounds || triton; }
  bool changes_every_launch() const { return rebuild || bounds; }  // As an edit of the kernel's source does.
  bool can_be_swapped_in() const { return !bounds || bounds->binary; }
  // What takes the place of that launch. None where the rule allows nothing.
  std::optional<Geometry> geometry_for(const Geometry& launch) const;
  std::optional<Geometry> change_for(const Geometry& launch) const;  // The same, but none where all would stay.
  bool operator==(const Proposal&) const = default;
};

}  // namespace warpsweep::capture
