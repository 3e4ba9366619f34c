#pragma once

#include <optional>
#include <string>

#include "plan/machine_kernel.h"

// These throw RowFailure where the cubin does not allow it.
namespace warpsweep::cuda {

// None without nvdisasm.
std::optional<MachineKernel> machine_kernel_of(const std::string& binary, const std::string& symbol);

std::string with_edit(std::string binary, const MachineEdit& edit);

}  // namespace warpsweep::cuda
