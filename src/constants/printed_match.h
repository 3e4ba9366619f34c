// The host's code may use a constant too, so what a program prints and writes must also stay. Nobody marks its timings
// here.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace warpsweep::constants {

// Says how the output differs from that of two runs of the unchanged program, if it does. Only what those agree on
// counts. Numbers count only if `with_numbers`, and not in lines on times, on shapes or with one of the `settings`.
std::optional<std::string> changed_line(const std::string& actual, const std::array<std::string, 2>& expected,
                                        const std::vector<std::string>& settings, bool with_numbers);

}  // namespace warpsweep::constants
