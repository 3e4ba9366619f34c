#pragma once

#include "capture/proposal.h"
#include "occupancy/model.h"

namespace warpsweep {

// The bounds that are worth a try: those at which a unit holds more groups, nearest first, and one that allows the
// compiler more registers.
std::vector<capture::LaunchBounds> bounds_to_try(const occupancy::Architecture& architecture,
                                                 const occupancy::Usage& usage);

}  // namespace warpsweep
