#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace warpsweep {

// Spaces in place of comments, so that lines and columns stay where they were.
std::string without_comments(std::string_view code);

std::set<std::string> identifiers_in(std::string_view code);

struct Directive {
  std::string word;  // "include"
  std::string rest;
};
std::optional<Directive> read_directive(std::string_view line);

// The macros that the code defines outside any #if, before it has used their names.
std::set<std::string> macros_always_defined(std::string_view code);

struct HeaderName {
  std::string path;
  bool is_quoted = false;
  std::size_t length = 0;  // Of the text up to and with its closing mark.
};
// The "a.h" or <a.h> that `text` starts with, after any blanks. None where a macro gives the name.
std::optional<HeaderName> read_header_name(std::string_view text);

// Whether these compiler options may name a header, a folder of them, or a file of more options.
bool may_name_headers(std::string_view options);

// A #line directive, on a line of its own.
std::string line_directive(std::size_t line, const std::string& file_name);

}  // namespace warpsweep
