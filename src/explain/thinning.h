#pragma once

#include "explain/evidence.h"
#include "plan/bench.h"
#include "results/row.h"
#include "sweep/session.h"

namespace warpsweep {

// Times a row with unused shared memory added, so that about half as many groups fit in a unit.
Thinning thin_out(Session& session, const Row& row, const Job& job, double launch_us);

}  // namespace warpsweep
