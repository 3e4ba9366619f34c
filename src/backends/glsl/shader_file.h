#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// Shaders' files have many endings, and engines add marks of their own. The content is trusted over the ending.
namespace warpsweep::glsl {

// Whether it is SPIR-V, GLSL, or a language that converts to SPIR-V.
bool is_shader(const std::filesystem::path& file, std::string_view bytes);

// Whether it is SPIR-V, or is named so and is no source.
bool is_module(const std::filesystem::path& file, std::string_view bytes);

// Without the stage markers, and with the other stages' lines blank. Throws InputError where there are only those.
std::string compute_stage(const std::string& text);

// Throws an InputError with the command that converts HLSL, Slang or WGSL.
void refuse_other_languages(const std::filesystem::path& file, const std::string& text);

}  // namespace warpsweep::glsl
