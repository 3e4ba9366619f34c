#pragma once

#include <nlohmann/json_fwd.hpp>

#include "results/row.h"

namespace warpsweep {

// Reads joules and watts by our names, or those of Kernel Tuner's observers. A file may hold several meters, and rows
// can be compared only on one: that of the tuner's objective, or else the best that the first row has.
class RecordedEnergy {
 public:
  // Where only one of the two figures was recorded, the other follows from the row's time. `objective` is the tuner's,
  // a name or a list of them.
  void add_to(Row& row, const nlohmann::ordered_json& figures, const nlohmann::ordered_json& objective);

  // Each gives the joules of one run, and watts.
  struct Meter {
    const char* energy;
    const char* power;
  };

 private:
  const Meter* meter_ = nullptr;
};

}  // namespace warpsweep
