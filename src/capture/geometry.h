#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace warpsweep::capture {

using Sizes = std::array<std::int64_t, 3>;

std::int64_t product_of(const Sizes& sizes);
std::int64_t groups_for(std::int64_t threads, std::int64_t size);  // Rounded up.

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

Geometry geometry_of(const Sizes& groups, const Sizes& work_group, std::int64_t shared_bytes);

constexpr std::size_t band_count = 33;

// Shared memory may be sized by the group or not, so it grows by this factor with a larger group, and never shrinks.
std::int64_t shared_growth(const Geometry& own, const Geometry& other);

}  // namespace warpsweep::capture
