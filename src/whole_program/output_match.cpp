#include "whole_program/output_match.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "capture/recording.h"

namespace warpsweep {
namespace {

bool is_binary(const std::string& output) { return output.find('\0') != std::string::npos; }

// A number, a word or one other character.
struct OutputToken {
  std::string_view text;  // Empty at the end.
  std::optional<long double> number;

  bool is_real() const { return number && text.find_first_of(".eE") != std::string_view::npos; }

  // What printing may have rounded away. With few digits, that could hide a real difference.
  long double last_digit() const {
    std::string digits(text.substr(0, text.find_first_of("eE")));
    std::erase_if(digits, [](char c) { return c == '.' || c == '-'; });
    const long double whole = std::strtold(digits.c_str(), nullptr);
    return is_real() && whole >= 1000 ? 1.01L * std::abs(number.value_or(0)) / whole : 0;
  }
};

OutputToken take_token(std::string_view& rest) {
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
  OutputToken token;
  std::size_t length = std::ranges::find_if_not(rest, is_identifier_char) - rest.begin();
  long double number = 0;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
  const std::string_view digits = rest.substr(0, end - rest.data());
  // A checksum such as 9134e807 is a word: a printed exponent has a sign.
  const bool is_word =
      digits.find_first_of("eE") != std::string_view::npos && digits.find_first_of(".+-", 1) == std::string_view::npos;
  if (error == std::errc() && std::isfinite(number) && !is_word) {
    token.number = number;
    length = digits.size();
  }
  token.text = rest.substr(0, std::max<std::size_t>(length, 1));
  rest.remove_prefix(token.text.size());
  return token;
}

bool has_reals(std::string_view rest) {
  while (!rest.empty()) {
    if (take_token(rest).is_real()) return true;
  }
  return false;
}

// The line that holds the token, cut to what is near it.
std::string line_around(const OutputToken& token, const std::string& output) {
  constexpr std::size_t near = 60;
  if (token.text.empty()) return "nothing more";
  const std::size_t at = token.text.data() - output.data();
  const std::size_t start = std::max(output.rfind('\n', at) + 1, at - std::min(at, near));
  return fmt::format("'{}'", trimmed(output.substr(start, std::min(output.find('\n', at), at + near) - start)));
}

}  // namespace

std::string without_lines(const std::string& output, const std::vector<std::string>& patterns) {
  if (patterns.empty() || is_binary(output)) return output;
  const std::vector<capture::Pattern> compiled(patterns.begin(), patterns.end());
  std::string kept;
  for (std::string& line : split(output, '\n')) {
    if (line.ends_with('\r')) line.pop_back();
    if (std::ranges::none_of(compiled, [&](const auto& pattern) { return pattern.is_found_in(line); })) kept += line;
    kept += '\n';
  }
  return kept;
}

std::string doubt_about_output(const std::string& output) {
  if (trimmed(output).empty()) return "the program has no output to compare; have it print its results";
  bool has_nan = false;
  for (std::string_view rest = output; !rest.empty();) {
    const OutputToken token = take_token(rest);
    if (token.is_real()) return "";
    has_nan |= lowercase(token.text) == "nan";
  }
  return has_nan ? "the program's results are NaN, which proves nothing; check its input" : "";
}

std::optional<std::string> first_difference(const std::string& actual, const std::string& expected,
                                            const Tolerance& tolerance) {
  constexpr double default_rtol = 1e-5;
  if (actual == expected) return std::nullopt;
  if (is_binary(actual) || is_binary(expected))
    return fmt::format("the output differs at byte {}", std::ranges::mismatch(actual, expected).in1 - actual.begin());
  // An rtol that is meant for the reals must not loosen a count beside them.
  const double whole_rtol = has_reals(expected) ? 0 : tolerance.rtol.value_or(0);
  for (std::string_view ours = actual, theirs = expected; !ours.empty() || !theirs.empty();) {
    const OutputToken got = take_token(ours);
    const OutputToken wanted = take_token(theirs);
    if (got.text == wanted.text) continue;
    const bool has_margin = got.is_real() || wanted.is_real() || whole_rtol > 0 || tolerance.atol;
    if (got.number && wanted.number && has_margin) {
      const double rtol = got.is_real() || wanted.is_real() ? tolerance.rtol.value_or(default_rtol) : whole_rtol;
      const long double printing = tolerance.rtol ? 0 : std::min(got.last_digit(), wanted.last_digit());
      if (std::abs(*got.number - *wanted.number) <=
          tolerance.atol.value_or(0) + std::max(printing, rtol * std::abs(*wanted.number)))
        continue;
    }
    return fmt::format("line {} of the output has {}, not {}; if it holds a timing, add it to program.ignore_lines",
                       1 + std::count(actual.begin(), actual.end() - std::ssize(ours), '\n'), line_around(got, actual),
                       line_around(wanted, expected));
  }
  return std::nullopt;
}

}  // namespace warpsweep
