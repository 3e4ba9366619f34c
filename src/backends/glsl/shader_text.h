#pragma once

#include <string>
#include <string_view>

#include "plan/program.h"

namespace warpsweep::glsl {

// OpenGL has no push constants.
enum class Values { as_declared, in_uniform_blocks };

// Blocks that the source gives no binding come after those that it does.
constexpr unsigned set_of_plain_uniforms = 60;
constexpr unsigned set_of_push_constants = 61;

// What glslang gets for one entry point: the version first, the swept shape and the parameters in place of the source's
// own, and a main function. Every line keeps its number. Throws BuildFailure.
std::string shader_text(const Program& program, const EntryPoint& entry, Values values);

// Where that identifier next stands; npos where it does not.
std::size_t find_word(std::string_view code, std::string_view word, std::size_t from = 0);

}  // namespace warpsweep::glsl
