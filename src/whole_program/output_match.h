#pragma once

#include "plan/plan.h"

namespace warpsweep {

// The lines that a pattern matches become empty, so the others keep their numbers.
std::string without_lines(const std::string& output, const std::vector<std::string>& patterns);

// Why agreeing with it proves little; empty where it is telling.
std::string doubt_about_output(const std::string& output);

// Where two outputs first differ; none where they agree. In text, blank lines and the amount of spacing do not count,
// and numbers with a point or an exponent have a tolerance. Other data must be equal.
std::optional<std::string> first_difference(const std::string& actual, const std::string& expected,
                                            const Tolerance& tolerance);

}  // namespace warpsweep
