#include "constants/printed_match.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <vector>

#include "base/text.h"
#include "c_code/code.h"

namespace warpsweep::constants {
namespace {

constexpr std::string_view time_units = "s sec secs second seconds ms msec us usec ns milliseconds microseconds";
constexpr std::string_view time_words =
    "time times timing elapsed took runtime duration latency speedup speed fps bandwidth "
    "throughput flops gflops mflops tflops gflop performance rate";
constexpr std::string_view shape_words = "block blocks grid thread threads group groups workgroup wg tile tiles";

struct Line {
  std::vector<std::string> words;
  std::vector<std::string> numbers;
  std::vector<std::size_t> words_before;  // Each number.

  bool has_any(std::string_view wanted) const {
    return std::ranges::any_of(words, [&](const std::string& word) { return is_any(word, wanted); });
  }
};

bool is_letter(char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0; }

Line read_line(std::string_view rest) {
  Line line;
  while (!rest.empty()) {
    double unused = 0;
    std::size_t length = std::ranges::find_if_not(rest, is_letter) - rest.begin();
    if (length > 0) {
      line.words.push_back(lowercase(rest.substr(0, length)));
    } else if (length = std::from_chars(rest.data(), rest.data() + rest.size(), unused).ptr - rest.data(); length > 0) {
      line.numbers.emplace_back(rest.substr(0, length));
      line.words_before.push_back(line.words.size());
    }
    rest.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return line;
}

bool is_real(const std::string& number) { return number.find_first_of(".eE") != std::string::npos; }

bool is_about_launches(const Line& line) {
  return line.has_any(shape_words) || (line.has_any("work") && line.has_any("items size"));
}

bool is_a_time(const Line& line, std::size_t i) {
  const std::size_t next = line.words_before[i];
  return is_any(c_code::at(line.words, next), time_units) || is_any(c_code::at(line.words, next - 1), time_words) ||
         (is_real(line.numbers[i]) && (line.has_any(time_words) || line.has_any(time_units)));
}

// A printed error is all rounding, and may change by any share.
bool differ_by_rounding(const std::string& one, const std::string& other) {
  constexpr double loose = 0x1p-8;
  const double a = std::strtod(one.c_str(), nullptr);
  const double b = std::strtod(other.c_str(), nullptr);
  return (is_real(one) || is_real(other)) && std::abs(a - b) <= loose * std::max(std::abs(a), 1.0);
}

bool agrees(const Line& found, const Line& wanted, const Line& again, const Leeway& leeway) {
  if (wanted.words != again.words || wanted.numbers.size() != again.numbers.size()) return true;
  if (found.words != wanted.words || found.numbers.size() != wanted.numbers.size()) return false;
  for (std::size_t i = 0; i < wanted.numbers.size(); ++i) {
    const std::string& old = wanted.numbers[i];
    const std::string& now = found.numbers[i];
    const bool is_free = old != again.numbers[i] || is_a_time(wanted, i) || leeway.settings.contains({old, now}) ||
                         (!is_real(old) && is_about_launches(wanted)) ||
                         (leeway.has_rounding && differ_by_rounding(old, now));
    if (now != old && !is_free) return false;
  }
  return true;
}

}  // namespace

std::optional<std::string> changed_line(const std::string& actual, const std::array<std::string, 2>& expected,
                                        const Leeway& leeway) {
  constexpr std::size_t longest_quote = 80;
  const std::vector<std::string> found = split(actual, '\n');
  const std::vector<std::string> wanted = split(expected[0], '\n');
  const std::vector<std::string> again = split(expected[1], '\n');
  if (wanted.size() != again.size()) return std::nullopt;
  if (found.size() != wanted.size()) return "another number of lines";
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (found[i] == wanted[i] || agrees(read_line(found[i]), read_line(wanted[i]), read_line(again[i]), leeway))
      continue;
    return fmt::format("'{}', not '{}'", trimmed(found[i].substr(0, longest_quote)),
                       trimmed(wanted[i].substr(0, longest_quote)));
  }
  return std::nullopt;
}

std::string lines_like(const std::string& text, const std::string& model) {
  std::set<std::vector<std::string>> known;
  for (const std::string& line : split(model, '\n')) known.insert(read_line(line).words);
  std::string kept;
  for (const std::string& line : split(text, '\n')) {
    if (const Line read = read_line(line); known.contains(read.words) && read.words.size() + read.numbers.size() > 0)
      kept += line + '\n';
  }
  return kept;
}

}  // namespace warpsweep::constants
