#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "backends/seam/shader_interface.h"
#include "plan/plan.h"
#include "plan/program.h"

namespace warpsweep::glsl {

using Spirv = std::vector<std::uint32_t>;

// It holds the kernel's name, and cannot be that of a function.
inline std::string entry_name_for(const std::string& kernel) { return kernel == "main" ? kernel : kernel + ".main"; }

std::vector<Spirv> modules_in(const std::string& binary);

// Of a module whose bindings are in order. Throws a `skipped` RowFailure for what a config cannot give a shader.
ShaderInterface interface_of(const Spirv& module);

// Of the module that the launch runs, or where its shape is refused, of another of that function.
ShaderInterface interface_for(const Launch& launch, const CompiledProgram& program);

}  // namespace warpsweep::glsl
