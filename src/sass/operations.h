#pragma once

#include "counting/code.h"
#include "sass/instruction.h"

namespace warpsweep::sass {

// Without its block and its place. `capability` is 90 for sm_90.
counting::Operation operation_of(const Instruction& instruction, int capability);

}  // namespace warpsweep::sass
