// The host's code may use a constant too, so what a program prints and writes must also stay. Nobody marks its timings
// here.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace warpsweep::constants {

struct Leeway {
  std::set<std::pair<std::string, std::string>> settings;  // A constant's old and new value, which it may print.
  bool has_rounding = false;                               // The data that it worked from differed by that.
  // Given once so many runs are known that a clock would hardly repeat. Words alone then excuse no number.
  std::optional<std::set<std::int64_t>> launch_sizes;
};

// Says how the texts of a build's runs differ from those of the unchanged program, if they do. Only what the runs of
// each agree on counts, and no time or size of a launch. Neither list is empty.
std::optional<std::string> changed_line(const std::vector<std::string>& actual,
                                        const std::vector<std::string>& expected, const Leeway& leeway);

// Only those lines that `model` has too, apart from their numbers. A driver prints its warnings among a program's.
std::string lines_like(const std::string& text, const std::string& model);

}  // namespace warpsweep::constants
