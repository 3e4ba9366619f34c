#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "plan/program.h"

namespace warpsweep::glsl {

// OpenGL has no push constants.
enum class Values { as_declared, in_uniform_blocks };

// Blocks that the source gives no binding come after those that it does.
constexpr unsigned set_of_plain_uniforms = 60;
constexpr unsigned set_of_push_constants = 61;
// The atomic counters of binding 2 form the block "ws_counters_2".
constexpr const char* counter_block = "ws_counters";

using Preprocessor = std::function<std::string(const std::string&)>;

// What glslang gets for one entry point: the version first, the swept shape and the parameters in place of the source's
// own, and a main function. Every line keeps its number. Throws BuildFailure.
std::string shader_text(const Program& program, const EntryPoint& entry, Values values, const Preprocessor& preprocess);

// Where that identifier next stands; npos where it does not.
std::size_t find_word(std::string_view code, std::string_view word, std::size_t from = 0);

}  // namespace warpsweep::glsl
