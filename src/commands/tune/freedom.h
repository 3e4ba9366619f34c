#pragma once

#include "traits/traits.h"
#include "whole_program/watching.h"

// Which other shapes a launch may take, by its kernel's code. It needs no device and reads no file.
namespace warpsweep {

// Why a kernel keeps its shape.
enum class Tie : std::uint8_t {
  unread_code,
  special_launch,  // Cooperative, or in clusters.
  acts_elsewhere,
  repeats_work,
  value_per_group,
  any_order,
  reads_its_group,
  keeps_state,
  compiled_in,
  array_too_small,
  whole_groups,  // Only larger groups keep its threads together, and none of those fits.
  nothing_fits,
  none_requested,  // Others might fit, but none of those that the user named.
  // These show in the sweep.
  depends_on_timing,
  others_fail,
};

struct Freedom {
  std::optional<Tie> tie;
  capture::GridRule rule;
  bool is_portable = false;            // Its threads cannot tell which group they are in.
  std::vector<capture::Sizes> shapes;  // To try, its own first.
  bool has_usual_shapes = false;       // Those of "auto", as far as they divide `divisors`.
  capture::Sizes divisors{};           // 0 for an axis that may be rounded up.
};

// `requested` is empty unless the user names the shapes. With `wants_whole_groups`, a grid is rounded up only as a last
// resort, since the program would have to learn to do that.
Freedom freedom_of(const capture::RecordedLaunch& launch, const std::optional<KernelTraits>& traits,
                   const KernelProfile& kernel, const std::vector<Shape>& requested, bool wants_whole_groups);

// With so many of its shapes, those first that most often win.
Freedom thinned(Freedom freedom, std::size_t most);

// Whether it is legal for every launch of the kernel, and the rule gives a grid for all those of the shape `own`.
bool fits_every_launch(const capture::Proposal& proposal, const std::optional<capture::Sizes>& own,
                       const KernelProfile& kernel);

}  // namespace warpsweep
