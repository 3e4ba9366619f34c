#pragma once

#include <cuda.h>

#include <set>

#include "plan/buffer.h"

// Device memory at addresses that another process had. It lasts as long as this process. Both throw RowFailure.
namespace warpsweep::cuda {

void reserve_addresses(const std::set<AddressRange>& ranges);  // Before there is a context, which may take them.
void map_addresses(const std::set<AddressRange>& ranges, CUdevice card);

}  // namespace warpsweep::cuda
