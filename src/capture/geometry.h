#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace warpsweep::capture {

using Sizes = std::array<std::int64_t, 3>;

std::int64_t product_of(const Sizes& sizes);

// The sizes of a launch. Launches of one kernel with equal sizes form a class.
struct Geometry {
  Sizes threads{1, 1, 1};
  std::optional<Sizes> work_group;  // None where the program leaves it to the driver.
  std::int64_t shared_bytes = 0;    // Dynamic, beside that of the arguments.
  std::int64_t dimensions = 1;

  std::optional<Sizes> groups() const;
  // Launches in one band have about as many threads, within a factor of four. One saved launch stands for a band.
  std::size_t band() const;
  auto operator<=>(const Geometry&) const = default;
};

constexpr std::size_t band_count = 33;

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

// Another shape for a kernel. `confirm` and `apply` both take their launches from it.
struct Proposal {
  Sizes work_group{1, 1, 1};
  GridRule rule;
  std::optional<std::int64_t> grid_threads;  // For every launch, where the rule takes any size.
  std::optional<Rebuild> rebuild;            // It takes the place of the rule.

  // What takes the place of that launch. None where the rule allows nothing.
  std::optional<Geometry> geometry_for(const Geometry& launch) const;
  std::optional<Geometry> change_for(const Geometry& launch) const;  // The same, but none where all would stay.
  bool operator==(const Proposal&) const = default;
};

// Shared memory may be sized by the group or not, so it grows by this factor with a larger group, and never shrinks.
std::int64_t shared_growth(const Geometry& own, const Geometry& other);

}  // namespace warpsweep::capture
