#pragma once

#include "backends/seam/backend.h"
#include "commands/init/draft.h"
#include "study/source/host_macros.h"
#include "study/source/kernel_source.h"

namespace warpsweep::init {

// The arguments come from the compiler's reflection, and their sizes from the code. Throws InputError.
Draft draft_shaders(const KernelSource& source, const HostMacros& macros, const Backend& backend,
                    const std::string& function);

}  // namespace warpsweep::init
