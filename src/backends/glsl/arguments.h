#pragma once

#include "plan/plan.h"
#include "plan/program.h"

namespace warpsweep::glsl {

// Checks a launch's arguments against the shader, and leaves one for each of its slots. Buffers and textures take the
// bindings in rising order. Values go by name into the blocks, each of which becomes one argument. Throws RowFailure.
void arrange_arguments(Launch& launch, Plan& plan, const CompiledKernel& kernel, const CompiledProgram& program);

}  // namespace warpsweep::glsl
