#pragma once

#include "judge/judge.h"
#include "plan/plan.h"

namespace warpsweep {

// The lines that a pattern matches become empty, so the others keep their numbers.
std::string without_lines(const std::string& output, const std::vector<std::string>& patterns);

Doubt doubt_about_output(const std::string& output);

struct OutputLikeness {
  Judgement judgement;
  std::string text;  // Where they differ, with the cure.
};

// In text, blank lines and the amount of spacing do not count, and a number with a point or an exponent may differ in
// its last digit. Other data must be equal.
OutputLikeness compare_printed(const std::string& actual, const std::string& expected, const Tolerance& tolerance);

}  // namespace warpsweep
