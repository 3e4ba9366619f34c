#pragma once

#include "backends/seam/backend.h"
#include "commands/init/draft.h"

namespace warpsweep::init {

// The arguments come from the compiler's reflection, and their sizes from the code. Throws InputError.
Draft draft_shader(const std::string& source, const Backend& backend, const std::string& function);

}  // namespace warpsweep::init
