#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpsweep {

std::string lowercase(std::string_view text);
std::string uppercase(std::string_view text);
std::string trimmed(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
bool is_any(std::string_view token, std::string_view words);  // Those have blanks between them.
bool is_identifier_char(char c);
bool is_identifier(std::string_view text);

// For C interfaces: pointers into `texts`, and a null one after them.
std::vector<const char*> c_strings(const std::vector<std::string>& texts);

// One item may hold several compiler options, and a folder's name may have spaces: so only a dash with a name starts
// the next. The parts keep their blanks.
std::vector<std::string> separate_options(const std::string& text);

// "a", "a and b", "a, b and c".
std::string listed(const std::vector<std::string>& items, std::string_view conjunction = "and");

// "1 group", "2 groups".
std::string counted(std::int64_t count, std::string_view noun);

// "; did you mean 'name'?", or nothing where no valid name is near.
std::string suggestion(std::string_view name, const std::vector<std::string>& valid);

// "unknown key 'nmae'; did you mean 'name'?", or the valid names where none is near.
std::string unknown_name(std::string_view kind, std::string_view name, const std::vector<std::string>& valid);

// Spells out control characters other than newline and tab, so that users' text cannot drive the terminal.
std::string printable(std::string_view text);

// Throws a LocatedError where the bytes are UTF-16, UTF-32 or no text at all.
void refuse_wide_text(std::string_view bytes, const std::string& file_name);

inline std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

}  // namespace warpsweep
