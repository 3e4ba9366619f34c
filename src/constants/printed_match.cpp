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
    "time times timing elapsed took runtime speedup fps bandwidth throughput flops gflops mflops tflops gflop";
constexpr std::string_view vague_time_words = "duration latency speed performance rate";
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

bool is_labelled_a_time(const Line& line, std::size_t i) {
  const std::size_t next = line.words_before[i];
  const auto is_label = [&](std::size_t word) {
    return is_any(c_code::at(line.words, word), time_units) || is_any(c_code::at(line.words, word), time_words);
  };
  const bool is_a_rate = is_any(c_code::at(line.words, next), "kb mb gb mib gib") && is_label(next + 1);
  return is_any(c_code::at(line.words, next), time_units) || is_label(next - 1) || is_a_rate ||
         (is_real(line.numbers[i]) && is_label(next));
}

bool may_be_a_time(const Line& line, std::size_t i) {
  return is_labelled_a_time(line, i) || is_any(c_code::at(line.words, line.words_before[i] - 1), vague_time_words) ||
         (is_real(line.numbers[i]) &&
          (line.has_any(time_words) || line.has_any(vague_time_words) || line.has_any(time_units)));
}

// Only with so few digits does a clock read the same in run after run.
bool is_coarse(std::string_view number) {
  number = number.substr(0, number.find_first_of("eE"));
  if (number.find('.') != std::string_view::npos) number = number.substr(0, number.find_last_not_of('0') + 1);
  number.remove_prefix(std::min(number.find_first_of("123456789"), number.size()));
  return std::ranges::count_if(number, [](char c) { return c != '.'; }) <= 3;
}

// A printed error is all rounding, and may change by any share.
bool differ_by_rounding(const std::string& one, const std::string& other) {
  constexpr double loose = 0x1p-8;
  const double a = std::strtod(one.c_str(), nullptr);
  const double b = std::strtod(other.c_str(), nullptr);
  return (is_real(one) || is_real(other)) && std::abs(a - b) <= loose * std::max(std::abs(a), 1.0);
}

bool is_excused(const Line& line, std::size_t i, const std::string& now, const Leeway& leeway) {
  const std::string& old = line.numbers[i];
  if (leeway.settings.contains({old, now}) || (leeway.has_rounding && differ_by_rounding(old, now))) return true;
  const bool may_be_a_size = !is_real(old) && is_about_launches(line);
  const auto& sizes = leeway.launch_sizes;
  if (!sizes) return may_be_a_size || may_be_a_time(line, i);
  const auto is_a_size = [&](const std::string& number) {
    return sizes->contains(std::strtoll(number.c_str(), nullptr, 10));
  };
  return (may_be_a_size && is_a_size(old) && is_a_size(now)) ||
         (is_labelled_a_time(line, i) && is_coarse(old) && is_coarse(now));
}

bool have_same_form(const Line& one, const Line& other) {
  return one.words == other.words && one.numbers.size() == other.numbers.size();
}

// Each list has the same line of several runs.
bool agree(const std::vector<Line>& found, const std::vector<Line>& wanted, const Leeway& leeway) {
  const Line& model = wanted.front();
  const auto has_its_form = [&](const Line& line) { return have_same_form(line, model); };
  if (!std::ranges::all_of(wanted, has_its_form)) return true;
  if (!std::ranges::all_of(found, has_its_form)) return false;
  for (std::size_t i = 0; i < model.numbers.size(); ++i) {
    const auto varies = [&](const std::vector<Line>& runs) {
      return std::ranges::any_of(runs, [&](const Line& run) { return run.numbers[i] != runs.front().numbers[i]; });
    };
    const std::string& now = found.front().numbers[i];
    if (now != model.numbers[i] && !varies(wanted) && !varies(found) && !is_excused(model, i, now, leeway))
      return false;
  }
  return true;
}

using Runs = std::vector<std::vector<std::string>>;  // The lines of each.

Runs lines_of(const std::vector<std::string>& texts) {
  Runs runs;
  for (const std::string& text : texts) runs.push_back(split(text, '\n'));
  return runs;
}

std::vector<Line> line_of_each(const Runs& runs, std::size_t i) {
  std::vector<Line> lines;
  for (const std::vector<std::string>& run : runs) lines.push_back(read_line(run[i]));
  return lines;
}

}  // namespace

std::optional<std::string> changed_line(const std::vector<std::string>& actual,
                                        const std::vector<std::string>& expected, const Leeway& leeway) {
  constexpr std::size_t longest_quote = 80;
  const Runs found = lines_of(actual);
  const Runs wanted = lines_of(expected);
  const auto has_other_length = [&](const auto& run) { return run.size() != wanted.front().size(); };
  if (std::ranges::any_of(wanted, has_other_length)) return std::nullopt;
  if (std::ranges::any_of(found, has_other_length)) return "another number of lines";
  for (std::size_t i = 0; i < wanted.front().size(); ++i) {
    const std::string& now = found.front()[i];
    const std::string& old = wanted.front()[i];
    if (now == old || agree(line_of_each(found, i), line_of_each(wanted, i), leeway)) continue;
    return fmt::format("'{}', not '{}'", trimmed(now.substr(0, longest_quote)), trimmed(old.substr(0, longest_quote)));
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
