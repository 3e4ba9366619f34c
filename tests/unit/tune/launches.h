#pragma once

#include "commands/tune/freedom.h"

namespace warpsweep {

inline capture::Geometry line(std::int64_t threads, std::int64_t size) {
  return {{threads, 1, 1}, capture::Sizes{size, 1, 1}};
}

// Each launch takes as long as the others.
inline LaunchClass launches_of(const capture::Geometry& geometry, std::uint64_t count, double each_us) {
  const double each_ns = 1000 * each_us;
  return {.geometry = geometry,
          .launches = count,
          .timed_launches = count,
          .time_ns = count * static_cast<std::uint64_t>(each_ns),
          .squares_ns2 = static_cast<double>(count) * each_ns * each_ns,
          .longest_launch = count};
}

// Of a kernel with a thread for each item along x.
inline KernelTraits elementwise(bool tests_index) {
  KernelTraits traits{.always_writes_an_output = true};
  for (AxisTraits& axis : traits.axes) axis.knows_only_the_grid = true;
  traits.axes[0] = {.reads_thread = true,
                    .reads_group = true,
                    .follows_group_size = true,
                    .knows_only_the_grid = true,
                    .only_deals_out_items = true,
                    .tests_index = tests_index};
  return traits;
}

}  // namespace warpsweep
