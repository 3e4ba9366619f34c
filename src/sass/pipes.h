#pragma once

#include "counting/code.h"
#include "sass/instruction.h"

namespace warpsweep::sass {

counting::Pipe pipe_of(const Instruction& instruction);

// Of one execution. `capability` is 90 for sm_90.
counting::PipeLoad load_of(const Instruction& instruction, int capability);

// The registers in a row that hold its data.
unsigned words_of(const Instruction& instruction);

}  // namespace warpsweep::sass
