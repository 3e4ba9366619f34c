#pragma once

#include "capture/held_launch.h"

namespace warpsweep::capture {

struct TrialResult {
  bool agrees = false;
  bool is_telling = false;  // The program's own shape changed some data.
  std::uint64_t own_ns = 0;
  std::uint64_t time_ns = 0;
};

// Runs the launch with its own sizes and with each of the others, from the same data, and leaves that data as it was.
// An empty place among the others is passed over. `open` says what is running, and stays set after a fault.
std::vector<TrialResult> try_geometries(HeldLaunch& held, const PartOrders& part,
                                        const std::vector<std::optional<Geometry>>& others,
                                        std::optional<OpenTrial>& open);

}  // namespace warpsweep::capture
