// Equal answers on one input do not show that a build does all the work. A smaller capacity, count of repeats or grid
// may just have been enough this time. So the launches must show it too. It needs no device and reads no file.
#pragma once

#include "constants/levers.h"

namespace warpsweep::constants {

// What came of moving a constant alone, in the same direction.
enum class Alone : std::uint8_t { passed, failed, objected };

struct Move {
  const Lever* lever;
  bool lowers = false;  // Below both the value before and the program's own.
  Alone alone = Alone::passed;
};

struct Objection {
  enum class Cause : std::uint8_t {
    no_effect,
    lowers_a_limit,
    shrinks_an_array,
    leaves_grid_behind,
    fewer_launches,
    fewer_threads
  };

  Cause cause;
  std::string kernel;  // For the last two.
};

// `striding` names the kernels whose code shows that they loop over whatever threads they get.
std::optional<Objection> objection_to(std::span<const Move> moves, const KernelUses& before, const KernelUses& after,
                                      const std::set<std::string>& striding);

}  // namespace warpsweep::constants
