#include "constants/printed_match.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/source_text.h"
#include "base/text.h"
#include "c_code/code.h"
#include "capture/words.h"

namespace warpsweep::constants {
namespace {

bool is_about_the_run(const std::string& line, const std::vector<std::string>& settings) {
  const std::string lower = lowercase(line);
  if (capture::holds_any(lower, {"time", "elapsed", "took", "sec", "/s", "flop", "speed", "bandwidth", "throughput",
                                 "block", "grid", "thread", "group", "tile", "local", "global", "shared", "µs"}))
    return true;
  return std::ranges::any_of(identifiers_in(lower), [&](const std::string& word) {
    const std::string unit = word.substr(std::min(word.find_first_not_of("0123456789"), word.size()));
    return c_code::is_any(unit, "s ms us ns fps") || std::ranges::any_of(settings, [&](const std::string& setting) {
             return std::ranges::count(split(word, 'x'), setting) > 0 || word == lowercase(setting);
           });
  });
}

std::string letters_of(std::string line) {
  std::erase_if(line,
                [](char c) { return std::string_view("0123456789.,+-e \t\r").find(c) != std::string_view::npos; });
  return line;
}

}  // namespace

std::optional<std::string> changed_line(const std::string& actual, const std::array<std::string, 2>& expected,
                                        const std::vector<std::string>& settings, bool with_numbers) {
  constexpr std::size_t longest_quote = 80;
  std::vector<std::string> found = split(actual, '\n');
  std::vector<std::string> wanted = split(expected[0], '\n');
  std::vector<std::string> again = split(expected[1], '\n');
  if (wanted.size() != again.size()) return std::nullopt;
  if (found.size() != wanted.size()) return "another number of lines";
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (found[i] == wanted[i] || letters_of(wanted[i]) != letters_of(again[i])) continue;
    const bool has_same_words = letters_of(found[i]) == letters_of(wanted[i]);
    const bool may_differ = !with_numbers || wanted[i] != again[i] ||
                            (is_about_the_run(found[i], settings) && is_about_the_run(wanted[i], settings));
    if (has_same_words && may_differ) continue;
    return fmt::format("'{}', not '{}'", trimmed(found[i].substr(0, longest_quote)),
                       trimmed(wanted[i].substr(0, longest_quote)));
  }
  return std::nullopt;
}

}  // namespace warpsweep::constants
