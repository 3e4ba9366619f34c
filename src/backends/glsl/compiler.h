#pragma once

#include "backends/glsl/shader_text.h"

namespace warpsweep::glsl {

std::string compiler_version();

// The binary is a SPIR-V module for each entry point, one after the other, in the order of the kernels. Their bindings
// are renumbered from 0, all in set 0. A kernel's parameters are its slots. Throws BuildFailure.
CompiledProgram compile(const Program& program, Values values);

}  // namespace warpsweep::glsl
