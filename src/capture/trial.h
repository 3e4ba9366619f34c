#pragma once

#include "capture/held_launch.h"

namespace warpsweep::capture {

struct TrialResult {
  enum class Outcome : std::uint8_t { not_run, refused, differs, agrees };
  Outcome outcome = Outcome::not_run;
  bool is_telling = false;   // The program's own shape changed some data.
  std::uint64_t own_ns = 0;  // This and the next are 0 unless the trial is timed.
  std::uint64_t time_ns = 0;

  bool agrees() const { return outcome == Outcome::agrees; }
};

// Runs the launch with its own sizes and with each of the others, from the same data, and leaves that data as it was.
// There is one for each of the part's candidates, and an empty one is passed over. `is_open` is set meanwhile, and
// stays so after a fault.
std::vector<TrialResult> try_geometries(HeldLaunch& held, const PartOrders& part,
                                        const std::vector<std::optional<Geometry>>& others, bool is_timed,
                                        bool& is_open);

}  // namespace warpsweep::capture
