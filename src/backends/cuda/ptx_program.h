#pragma once

#include <map>
#include <string>

#include "backends/seam/toolchain.h"

namespace warpsweep::cuda {

// The kernels that the PTX declares, with the resources that ptxas logged. `names` holds, by symbol, what the config
// calls its instances of templates.
CompiledProgram describe_program(std::string cubin, std::string ptx, const std::string& log,
                                 const std::map<std::string, std::string>& names = {});

// Of NVRTC, nvcc or ptxas.
BuildStage stage_reached(const std::string& log);

}  // namespace warpsweep::cuda
