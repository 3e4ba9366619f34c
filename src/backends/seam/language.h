#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/shape.h"

namespace warpsweep {

// What a config can name in a compiled shader.
struct ModuleOutline {
  struct Entry {
    std::string name;
    std::optional<Shape> assumed_shape;  // Its own, where the code may hold that as plain numbers.
  };
  std::vector<Entry> entries;
  std::set<std::string> constants;  // Those that parameters set.
};

// How a shader's file is told from its content, and read. A bad file throws InputError.
struct ShaderFiles {
  bool (*is_shader)(const std::filesystem::path& file, std::string_view bytes) = nullptr;
  bool (*is_module)(const std::filesystem::path& file, std::string_view bytes) = nullptr;
  std::string (*compute_stage)(const std::string& text) = nullptr;  // Every line keeps its number.
  void (*refuse_other_languages)(const std::filesystem::path& file, const std::string& text) = nullptr;
  // These two are null in a build without the shader libraries.
  ModuleOutline (*outline)(const std::string& module) = nullptr;
  std::string (*decompile)(const std::string& module, const std::string& function) = nullptr;
};

// What must be known of a back end's kernel language to read its files and lay out its data.
struct Language {
  std::string name;  // As in configs.
  std::vector<std::string> source_endings;
  std::vector<std::string> compiled_endings;  // Of files that a compiler has made.
  bool pastes_includes = false;               // Its compilers cannot be trusted to find the user's headers.
  bool has_libraries = false;                 // Its compilers bring headers of their own, from which macros are hidden.
  std::vector<std::string>
      standard_headers;       // Those headers include these, and get the user's where one has that name.
  bool pads_vectors = false;  // A vector is aligned to its size, and three lanes take the room of four.
  std::string support_file = "support/support.cl";  // Under kernels/.
  // Of a shader: the function that a launch with no name means. A shader is compiled for each function and shape, and
  // takes its values in one block.
  std::string main_function;
  ShaderFiles shader_files;

  bool is_for_shaders() const { return !main_function.empty(); }

  // For reading a kernel without compiling it.
  std::string kernel_keyword;
  std::string device_keyword;                  // Where there is one, a function without it is the host's.
  bool has_bare_keywords = false;              // `global` means `__global`.
  std::vector<std::string> predefined_macros;  // "NAME VALUE"
  std::string texture_types;                   // With spaces between them.
  std::vector<std::string> undefined_marks;    // What its compilers write just before a name that they do not know.
};

}  // namespace warpsweep
