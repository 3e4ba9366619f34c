#include "base/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cctype>

#include "base/error.h"

namespace warpsweep {
namespace {

constexpr std::size_t longest_compared = 80;

// Insertions, deletions, substitutions and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector table(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) table[i][0] = i;
  for (std::size_t j = 0; j <= b.size(); ++j) table[0][j] = j;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t substituted = table[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      table[i][j] = std::min({table[i - 1][j] + 1, table[i][j - 1] + 1, substituted});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        table[i][j] = std::min(table[i][j], table[i - 2][j - 2] + 1);
      }
    }
  }
  return table[a.size()][b.size()];
}

}  // namespace

std::string lowercase(std::string_view text) { return boost::to_lower_copy(std::string(text)); }
std::string uppercase(std::string_view text) { return boost::to_upper_copy(std::string(text)); }
std::string trimmed(std::string_view text) { return boost::trim_copy(std::string(text)); }

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.emplace_back(text);
  return parts;
}

bool is_any(std::string_view token, std::string_view words) {
  while (!words.empty()) {
    const std::string_view word = words.substr(0, words.find(' '));
    if (word == token) return true;
    words.remove_prefix(std::min(word.size() + 1, words.size()));
  }
  return false;
}

bool is_identifier_char(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

bool is_identifier(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text.front())) == 0 &&
         std::ranges::all_of(text, is_identifier_char);
}

std::vector<const char*> c_strings(const std::vector<std::string>& texts) {
  std::vector<const char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), &std::string::c_str);
  return pointers;
}

std::string listed(const std::vector<std::string>& items, std::string_view conjunction) {
  if (items.size() < 2) return items.empty() ? "" : items.front();
  return fmt::format("{} {} {}", fmt::join(items.begin(), items.end() - 1, ", "), conjunction, items.back());
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string suggestion(std::string_view name, const std::vector<std::string>& valid) {
  if (valid.empty()) return "";
  const std::string typed = lowercase(name.substr(0, longest_compared));
  const auto distance = [&](const std::string& candidate) {
    return edit_distance(typed, lowercase(candidate.substr(0, longest_compared)));
  };
  const std::string& nearest = *std::ranges::min_element(valid, {}, distance);
  const bool is_near = distance(nearest) <= std::max<std::size_t>(1, (typed.size() + 1) / 3);
  return is_near ? fmt::format("; did you mean '{}'?", nearest) : "";
}

std::string unknown_name(std::string_view kind, std::string_view name, const std::vector<std::string>& valid) {
  std::string advice = suggestion(name, valid);
  if (advice.empty() && !valid.empty()) advice = "; expected " + listed(valid, "or");
  return fmt::format("unknown {} '{}'{}", kind, name.substr(0, longest_compared), advice);
}

std::string printable(std::string_view text) {
  std::string safe;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    const auto next = static_cast<unsigned char>(i + 1 < text.size() ? text[i + 1] : 0);
    if (byte == 0xc2 && next >= 0x80 && next < 0xa0) {  // The second block of control characters, in UTF-8.
      safe += fmt::format("\\x{:02x}", next);
      ++i;
    } else if ((byte < 0x20 && byte != '\n' && byte != '\t') || byte == 0x7f) {
      safe += fmt::format("\\x{:02x}", byte);
    } else {
      safe += text[i];
    }
  }
  return safe;
}

void refuse_wide_text(std::string_view bytes, const std::string& file_name) {
  if (bytes.find('\0') == std::string_view::npos) return;
  throw LocatedError(file_name, "the file holds NUL bytes, so it is UTF-16 or not text; save it as UTF-8");
}

std::vector<std::string> separate_options(const std::string& text) {
  std::vector<std::string> options(1);
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool starts_option = i > 0 && i + 1 < text.size() && (text[i - 1] == ' ' || text[i - 1] == '\t') &&
                               text[i] == '-' && (text[i + 1] == '-' || is_identifier_char(text[i + 1]));
    if (starts_option) options.emplace_back();
    options.back() += text[i];
  }
  return options;
}

}  // namespace warpsweep
