#pragma once

#include "backends/glsl/reflection.h"

namespace warpsweep::glsl {

// Numbers the bindings from 0, in set 0. Under OpenGL each kind counts its own, so ties go by their order in `source`.
Spirv with_bindings_in_order(const Spirv& module, const std::string& source);

// The same with no source. Of equal numbers, uniform blocks come first, then what is only read, samplers, and the rest.
enum class EqualBindings { alias, apart };  // Of storage blocks: views of one buffer, or a buffer for each.
Spirv with_bindings_in_order(const Spirv& module, EqualBindings rule);

}  // namespace warpsweep::glsl
