#include "base/source_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace warpsweep {
namespace {

// The index just past the first `close` that no backslash escapes, or past the line's end.
std::size_t end_within_line(std::string_view code, std::size_t start, char close) {
  std::size_t i = start;
  while (i < code.size() && code[i] != close && code[i] != '\n') i += code[i] == '\\' ? 2 : 1;
  return std::min(i + 1, code.size());
}

std::size_t end_of_comment(std::string_view code, std::size_t start) {
  if (code[start + 1] == '/') return end_within_line(code, start, '\n');
  return std::min(code.find("*/", start + 2), code.size() - 2) + 2;
}

std::string blanked(std::string_view text, std::string_view line_break) {
  std::string blanks;
  for (const char c : text) blanks += c == '\n' ? line_break : " ";
  return blanks;
}

}  // namespace

std::string without_comments(std::string_view code) {
  std::string bare;
  bool is_in_directive = false;
  for (std::size_t i = 0, end = 0; i < code.size(); i = end) {
    const std::string_view pair = code.substr(i, 2);
    if (pair != "//" && pair != "/*") {
      end = code[i] == '"' || code[i] == '\'' ? end_within_line(code, i + 1, code[i]) : i + 1;
      bare += code.substr(i, end - i);
      is_in_directive |= code[i] == '#';
    } else {
      end = end_of_comment(code, i);
      // A directive goes on after a comment of several lines.
      const bool is_followed = pair == "/*" && !trimmed(code.substr(end, code.find('\n', end) - end)).empty();
      bare += blanked(code.substr(i, end - i), is_in_directive && is_followed ? "\\\n" : "\n");
    }
    if (bare.ends_with('\n') && !bare.ends_with("\\\n")) is_in_directive = false;
  }
  return bare;
}

std::set<std::string> identifiers_in(std::string_view code) {
  std::set<std::string> found;
  for (const auto* start = code.begin(); start != code.end();) {
    start = std::find_if(start, code.end(), is_identifier_char);
    const auto* end = std::find_if_not(start, code.end(), is_identifier_char);
    if (start != end) found.emplace(start, end);
    start = end;
  }
  return found;
}

std::optional<Directive> read_directive(std::string_view line) {
  const std::size_t hash = line.find_first_not_of(" \t");
  if (hash == std::string_view::npos || line[hash] != '#') return std::nullopt;
  const std::string body = trimmed(line.substr(hash + 1));
  const std::size_t length = std::ranges::find_if_not(body, is_identifier_char) - body.begin();
  return Directive{body.substr(0, length), trimmed(body.substr(length))};
}

std::set<std::string> macros_always_defined(std::string_view code) {
  std::set<std::string> defined;
  std::set<std::string> used;
  int depth = 0;
  for (const std::string& line : split(code, '\n')) {
    const Directive directive = read_directive(line).value_or(Directive{});
    depth += int{directive.word.starts_with("if")} - int{directive.word == "endif"};
    const std::string name(directive.rest.begin(), std::ranges::find_if_not(directive.rest, is_identifier_char));
    if (depth == 0 && directive.word == "define" && !used.contains(name)) defined.insert(name);
    if (directive.word != "undef") used.merge(identifiers_in(line));
  }
  return defined;
}

std::optional<HeaderName> read_header_name(std::string_view text) {
  const std::size_t open = text.find_first_not_of(" \t");
  if (open == std::string_view::npos || (text[open] != '"' && text[open] != '<')) return std::nullopt;
  const bool is_quoted = text[open] == '"';
  const std::size_t close = text.find_first_of(is_quoted ? "\"\n" : ">\n", open + 1);
  if (close == std::string_view::npos || text[close] == '\n') return std::nullopt;
  return HeaderName{std::string(text.substr(open + 1, close - open - 1)), is_quoted, close + 1};
}

bool may_name_headers(std::string_view options) {
  std::string words = " " + std::string(options);
  std::ranges::replace_if(words, [](unsigned char c) { return c < ' ' || c == ',' || c == '"'; }, ' ');
  // "-i" starts -isystem, -iquote, -imacros and their kin.
  return std::ranges::any_of(std::array{" -I", " -i", " @", "include", "-pch"},
                             [&](const char* mark) { return words.find(mark) != std::string::npos; });
}

std::string line_directive(std::size_t line, const std::string& file_name) {
  std::string quotable = file_name;
  std::ranges::replace_if(quotable, [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; }, '_');
  return fmt::format("#line {} \"{}\"\n", line, quotable);
}

}  // namespace warpsweep
