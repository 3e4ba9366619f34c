#pragma once

#include <string>

#include "plan/program.h"

namespace warpsweep {

// Gives each kernel the registers, shared memory and spills that NVIDIA's assembler logged.
void add_ptxas_resources(CompiledProgram& program, const std::string& log);

// Throws the RowFailure for a failed build. Too much shared or constant memory is the device's limit, not a bug.
// A long log is cut, and the hints follow it.
[[noreturn]] void fail_build(const std::string& log, const std::string& hints = "");

}  // namespace warpsweep
