#include "c_code/code.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "study/expression/scope.h"

namespace warpsweep::c_code {
namespace {

bool starts_number(std::string_view text) { return !text.empty() && text[0] >= '0' && text[0] <= '9'; }

std::size_t token_length(std::string_view text) {
  std::size_t length = 1;
  if (is_identifier_char(text[0])) {
    while (length < text.size() && (is_identifier_char(text[length]) || (starts_number(text) && text[length] == '.')))
      ++length;
    return length;
  }
  if (text[0] == '"' || text[0] == '\'') {
    while (length < text.size() && text[length] != text[0]) length += text[length] == '\\' ? 2 : 1;
    return std::min(length + 1, text.size());
  }
  if (is_any(text.substr(0, 3), "<<= >>= ...")) return 3;
  return is_any(text.substr(0, 2), ":: -> ## ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^=") ? 2 : 1;
}

}  // namespace

Tokens c_tokens(std::string_view text) {
  Tokens tokens;
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n\f\v"), text.size()));
    if (text.empty()) return tokens;
    text.remove_prefix(tokens.emplace_back(text.substr(0, token_length(text))).size());
  }
}

const std::string& at(Code code, std::size_t i) {
  static const std::string nothing;
  return i < code.size() ? code[i] : nothing;
}

Code between(Code code, std::size_t first, std::size_t end) {
  end = std::min(end, code.size());
  return first < end ? code.subspan(first, end - first) : Code();
}

std::size_t position(Code code, std::string_view token) { return std::ranges::find(code, token) - code.begin(); }
bool has(Code code, std::string_view token) { return position(code, token) < code.size(); }

std::size_t closing(Code code, std::size_t open) {
  if (at(code, open) != "<") return next_stop(code, open + 1, "");
  int depth = 0;
  for (std::size_t i = open; i < code.size(); ++i) {
    if (code[i] == "(") i = closing(code, i);
    depth += int{at(code, i) == "<"} - int{at(code, i) == ">"} - 2 * int{at(code, i) == ">>"};
    if (depth <= 0) return i;
  }
  return code.size();
}

Code inside(Code code, std::size_t open) { return between(code, open + 1, closing(code, open)); }

std::size_t next_stop(Code code, std::size_t start, std::string_view stops) {
  int depth = 0;
  for (std::size_t i = start; i < code.size(); ++i) {
    if (depth == 0 && is_any(code[i], stops)) return i;
    const char first = code[i].empty() ? ' ' : code[i][0];
    depth += int{first == '(' || first == '[' || first == '{'} - int{first == ')' || first == ']' || first == '}'};
    if (depth < 0) return i;
  }
  return code.size();
}

std::vector<Code> split_at(Code code, std::string_view separators) {
  std::vector<Code> parts;
  for (std::size_t start = 0; start < code.size();) {
    const std::size_t end = next_stop(code, start, separators);
    parts.push_back(between(code, start, end));
    start = end + 1;
  }
  return parts;
}

std::vector<Code> split_declarations(Code code) {
  std::vector<Code> parts;
  for (std::size_t start = 0; start < code.size();) {
    std::size_t end = next_stop(code, start, ", <");
    while (at(code, end) == "<") end = next_stop(code, closing(code, end) + 1, ", <");
    parts.push_back(between(code, start, end));
    start = end + 1;
  }
  return parts;
}

std::optional<std::int64_t> constant_value(Code code) {
  static const std::map<std::string, std::string> in_python{{"&&", "and"}, {"||", "or"}, {"!", "not"}, {"/", "//"}};
  std::string text;
  for (const std::string& token : code) {
    if (is_any(token, "[ for")) return std::nullopt;
    const std::string bare = starts_number(token) ? token.substr(0, token.find_first_of("uUlL")) : token;
    text += (in_python.contains(token) ? in_python.at(token) : bare) + " ";
  }
  try {
    const Value value = Scope().evaluate(Expression(text, ""));
    return value.is_integer() ? std::optional(value.integer()) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace warpsweep::c_code
