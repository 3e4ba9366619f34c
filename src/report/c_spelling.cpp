#include "report/c_spelling.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdint>

#include "base/text.h"

namespace warpsweep {
namespace {

constexpr const char* c_and_cpp_keywords =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class "
    "co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue contract_assert "
    "decltype default defined delete do double dynamic_cast else enum explicit export extern false float for friend "
    "goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected "
    "public register reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast "
    "struct switch template this thread_local throw true try typedef typeid typename typeof typeof_unqual union "
    "unsigned using virtual void volatile wchar_t while xor xor_eq";

// A program could not name such a field.
constexpr const char* common_macros =
    "NULL errno EOF BUFSIZ FILENAME_MAX SEEK_SET SEEK_CUR SEEK_END stdin stdout stderr EXIT_SUCCESS EXIT_FAILURE "
    "RAND_MAX EDOM ERANGE EILSEQ INFINITY NAN HUGE_VAL M_PI M_E math_errhandling CHAR_BIT CHAR_MIN CHAR_MAX SHRT_MIN "
    "SHRT_MAX INT_MIN INT_MAX UINT_MAX LONG_MIN LONG_MAX ULONG_MAX LLONG_MIN LLONG_MAX ULLONG_MAX SIZE_MAX FLT_MIN "
    "FLT_MAX FLT_EPSILON DBL_MIN DBL_MAX DBL_EPSILON CLOCKS_PER_SEC NDEBUG complex imaginary noreturn linux unix i386";

bool has_forbidden_start(const std::string& name) {
  const bool is_reserved = name.size() > 1 && name[0] == '_' && (name[1] == '_' || std::isupper(name[1]) != 0);
  return name.empty() || std::isdigit(name[0]) != 0 || is_reserved || name.starts_with("warpsweep_") ||
         lowercase(name).starts_with("ws_dispatch_");
}

}  // namespace

// Question marks could form a trigraph.
std::string c_text(const std::string& text) {
  std::string literal = "\"";
  for (const unsigned char c : text)
    literal += c < ' ' || c > '~' || c == '"' || c == '\\' || c == '?' ? fmt::format("\\{:03o}", c)
                                                                       : std::string(1, static_cast<char>(c));
  return literal + '"';
}

std::string c_number(const Value& number) {
  if (!number.is_integer()) return number.display();
  // C reads a minus and a number, and this number alone is too large.
  return number.integer() == INT64_MIN ? "(-9223372036854775807 - 1)" : fmt::to_string(number.integer());
}

std::string c_characters(std::string name) {
  std::ranges::replace_if(name, [](char c) { return !is_identifier_char(c); }, '_');
  return name;
}

std::vector<std::string> c_identifiers(const std::vector<std::string>& names, std::set<std::string> taken) {
  for (const char* words : {c_and_cpp_keywords, common_macros}) {
    for (const std::string& word : split(words, ' ')) taken.insert(word);
  }
  std::vector<std::string> identifiers(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (c_characters(names[i]) == names[i] && !has_forbidden_start(names[i]) && taken.insert(names[i]).second)
      identifiers[i] = names[i];
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!identifiers[i].empty()) continue;
    std::string name = c_characters(names[i]);
    while (has_forbidden_start(name) || !taken.insert(name).second)
      name = has_forbidden_start(name) ? fmt::format("p_{}", name) : fmt::format("{}_", name);
    identifiers[i] = name;
  }
  return identifiers;
}

}  // namespace warpsweep
