// One file of a program's source or build, read without its compiler.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/text.h"
#include "c_code/code.h"

namespace warpsweep::constants {

using c_code::at;
using c_code::between;
using c_code::Code;

enum class Dialect : std::uint8_t { c, python, build_script };

std::optional<Dialect> dialect_of(const std::filesystem::path& file);

struct SourceFile {
  std::filesystem::path path;  // From the root of its tree.
  Dialect dialect = Dialect::c;
  std::string text;
};

// It ends a directive, and a line of Python or of a build script.
constexpr const char* line_end = "@";

struct Words {
  c_code::Tokens tokens;
  std::vector<std::size_t> offsets;  // Of each in the file's text.
};

// Comments and strings are left out. But a string that holds a kernel or compiler options is read as code.
Words words_of(const SourceFile& file);

}  // namespace warpsweep::constants
