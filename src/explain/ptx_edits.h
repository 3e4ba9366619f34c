#pragma once

#include <string>

#include "backends/table.h"
#include "sweep/job.h"

namespace warpsweep {

// Whether the kernel can tell the size of its grid, as one with a grid-stride loop does.
bool reads_grid_size(const std::string& ptx, const std::string& kernel);

// The job with unused shared memory added to its one launch, so that fewer groups fit in a unit.
Job with_shared_padding(const Job& job, std::int64_t bytes, const Backend& backend);

}  // namespace warpsweep
