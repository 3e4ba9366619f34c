#pragma once

#include <string>

#include "backends/seam/toolchain.h"

namespace warpsweep {

// Gives each kernel the registers, shared memory and spills that NVIDIA's assembler logged.
void add_ptxas_resources(CompiledProgram& program, const std::string& log);

// Throws the BuildFailure for a failed build. Too much shared or constant memory is the device's limit, not a bug.
// A long log is cut, and the hints follow it.
[[noreturn]] void fail_build(const std::string& log, BuildStage stage = BuildStage::parsing,
                             const std::string& hints = "");

bool mentions(const std::string& log, std::initializer_list<std::string_view> marks);

// The identifier that follows the first `mark`; empty where there is none.
std::string word_after(std::string_view mark, const std::string& code);

}  // namespace warpsweep
