#pragma once

#include "backends/glsl/reflection.h"
#include "backends/glsl/shader_text.h"
#include "backends/seam/language.h"

// A user's SPIR-V file, made into what glslang gives for a source.
namespace warpsweep::glsl {

// Both throw InputError.
ModuleOutline outline_of_module(const std::string& bytes);
std::string source_of_module(const std::string& bytes, const std::string& function);

struct EntryModule {
  Spirv code;             // With its bindings in order.
  std::string shape_tie;  // As in a CompiledKernel.
};

// Throws BuildFailure.
EntryModule compile_module(const Program& program, const EntryPoint& entry, Values values);

}  // namespace warpsweep::glsl
