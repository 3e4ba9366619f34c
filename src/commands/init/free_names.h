#pragma once

#include "commands/init/outline.h"

namespace warpsweep::init {

// The names in `code` that neither the file nor the language declares, so that they must come from the command line.
Tokens free_names(Code code, Code file, const Outline& outline);

}  // namespace warpsweep::init
