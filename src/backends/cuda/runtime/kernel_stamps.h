#pragma once

#include <cstddef>

namespace warpsweep::cuda {

// The card's own start and end of each kernel and copy, from CUPTI's activity records. They need no special rights.
void start_kernel_stamps();  // Throws NoDeviceError.

// From the earliest start to the latest end of the last `commands`, which must have finished. 0 where one has no stamp.
double span_of_last_us(std::size_t commands);

}  // namespace warpsweep::cuda
