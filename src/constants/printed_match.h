// The host's code may use a constant too, so what a program prints and writes must also stay. Nobody marks its timings
// here.
#pragma once

#include <array>
#include <optional>
#include <set>
#include <string>

namespace warpsweep::constants {

struct Leeway {
  std::set<std::pair<std::string, std::string>> settings;  // A constant's old and new value, which it may print.
  bool has_rounding = false;                               // The data that it worked from differed by that.
};

// Says how the text differs from that of two runs of the unchanged program, if it does. Only what those agree on
// counts, and no time or size of a launch.
std::optional<std::string> changed_line(const std::string& actual, const std::array<std::string, 2>& expected,
                                        const Leeway& leeway);

// Only those lines that `model` has too, apart from their numbers. A driver prints its warnings among a program's.
std::string lines_like(const std::string& text, const std::string& model);

}  // namespace warpsweep::constants
