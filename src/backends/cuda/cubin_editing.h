#pragma once

#include <string>

#include "plan/machine_kernel.h"

// These throw RowFailure where the cubin does not allow it.
namespace warpsweep::cuda {

MachineKernel kernel_to_edit(const std::string& binary, const std::string& symbol);  // Without its listing.

std::string with_edit(std::string binary, const MachineEdit& edit);

}  // namespace warpsweep::cuda
