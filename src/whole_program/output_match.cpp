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

  long double size() const { return std::abs(number.value_or(0)); }
  // What printing may have rounded away.
  long double last_digit() const {
    const std::string_view digits = text.substr(0, text.find_first_of("eE"));
    const std::size_t decimals = digits.size() - std::min(digits.find('.'), digits.size() - 1) - 1;
    const std::string exponent(text.substr(std::min(digits.size() + 1, text.size())));
    return 1.01L * std::pow(10.0L, std::strtold(exponent.c_str(), nullptr) - static_cast<long double>(decimals));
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

bool is_checksum(std::string_view word) {
  return word.size() >= 8 && word.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
}

// None where it has no real number.
std::optional<long double> largest_real(std::string_view rest) {
  std::optional<long double> largest;
  while (!rest.empty()) {
    if (const OutputToken token = take_token(rest); token.is_real()) largest = std::max(largest, {token.size()});
  }
  return largest;
}

// Adds two tokens of different text.
void add_to_tally(Tally& tally, const OutputToken& got, const OutputToken& wanted, const Tolerance& tolerance,
                  std::optional<long double> largest) {
  constexpr long double double_rounding = 0x1p-44;  // Of a long sum, printed with all its digits.
  constexpr long double loose = 0x1p-10;            // Floats may drift so far over a whole program.
  constexpr long double residual = 0x1p-20;         // A printed error is all rounding, and small beside the results.
  constexpr long double telling_steps = 1000;       // With fewer digits, the last one could hide a real difference.
  ++tally.unequal;
  const bool is_real = got.is_real() || wanted.is_real();
  const long double gap = std::abs(got.number.value_or(0) - wanted.number.value_or(0));
  // An rtol that is meant for the reals must not loosen a count beside them.
  const bool has_rtol = tolerance.rtol && (is_real || !largest);
  long double margin = tolerance.atol.value_or(0) + (has_rtol ? tolerance.rtol.value_or(0) * wanted.size() : 0);
  if (!got.number || !wanted.number || (!is_real && (margin == 0 || gap > margin))) {
    ++tally.hopeless;
    return;
  }
  const long double digit = std::min(got.last_digit(), wanted.last_digit());
  if (!tolerance.rtol && is_real)
    margin += std::max(1.01L * wanted.size() >= telling_steps * digit ? digit : 0, double_rounding * wanted.size());
  if (gap <= margin) return;
  ++tally.differing;
  if (gap > std::max({digit, loose * wanted.size(), residual * std::min(largest.value_or(0), 1.0L)})) ++tally.distant;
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

Doubt doubt_about_output(const std::string& output) {
  if (is_binary(output)) return {};
  bool has_nan = false;
  bool has_number = false;
  for (std::string_view rest = output; !rest.empty();) {
    const OutputToken token = take_token(rest);
    if (token.is_real()) return {};
    has_nan |= lowercase(token.text) == "nan";
    has_number |= token.number || is_checksum(token.text);
  }
  if (has_nan) return {DoubtCause::no_values, "the program's results are NaN, which proves nothing; check its input"};
  if (has_number) return {};
  return {DoubtCause::no_values, fmt::format("the program has no {} to compare; have it print its results",
                                             trimmed(output).empty() ? "output" : "numbers in its output")};
}

OutputLikeness compare_printed(const std::string& actual, const std::string& expected, const Tolerance& tolerance) {
  if (actual == expected) return {};
  if (is_binary(actual) || is_binary(expected)) {
    return {judge({.hopeless = 1}),
            fmt::format("the output differs at byte {}", std::ranges::mismatch(actual, expected).in1 - actual.begin())};
  }
  const std::optional<long double> largest = largest_real(expected);
  Tally tally{.kind = NumberKind::printed, .has_tolerance = tolerance.rtol.has_value()};
  OutputLikeness worst;
  for (std::string_view ours = actual, theirs = expected;
       (!ours.empty() || !theirs.empty()) && worst.judgement.ruling != Ruling::wrong; ++tally.values) {
    const OutputToken got = take_token(ours);
    const OutputToken wanted = take_token(theirs);
    if (got.text == wanted.text) continue;
    add_to_tally(tally, got, wanted, tolerance, largest);
    const Judgement judgement = judge(tally);
    if (judgement == worst.judgement) continue;
    const char* const cure = judgement.ruling == Ruling::wrong
                                 ? "; if it holds a timing, add it to program.ignore_lines"
                                 : ", perhaps by rounding; set rtol or atol under 'verify' to decide";
    worst = {judgement, fmt::format("line {} of the output has {}, not {}{}",
                                    1 + std::count(actual.begin(), actual.end() - std::ssize(ours), '\n'),
                                    line_around(got, actual), line_around(wanted, expected), cure)};
  }
  return worst;
}

}  // namespace warpsweep
