#pragma once

#include "backends/seam/shader_interface.h"
#include "commands/init/arguments.h"

namespace warpsweep::init {

// The shader's slots as a kernel's parameters: the buffers and textures in their order, then the values that it reads.
std::vector<Variable> variables_of(const ShaderInterface& shader);

// As guess_arguments, with what reflection knows for certain.
std::vector<ArgumentDraft> guess_shader_arguments(const ShaderInterface& shader, const std::vector<Variable>& variables,
                                                  const Body& body, const Sizes& sizes, const Language& language);

}  // namespace warpsweep::init
