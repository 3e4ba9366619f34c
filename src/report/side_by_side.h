#pragma once

#include "report/page.h"
#include "results/results.h"

namespace warpsweep {

// One table of the problems that several devices ran, with each one's fastest row. Nothing where there are none.
void add_side_by_side(Page& page, const Results& results);

}  // namespace warpsweep
