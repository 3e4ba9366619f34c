#pragma once

#include <array>
#include <string>

namespace warpsweep {

// Why it cannot be told whether an output is right. docs/verification.md describes each.
enum class DoubtCause {
  none,
  // A wrong output could match too.
  wrote_nothing,
  small_update,
  no_values,
  unmoved,
  one_weak_output,
  noisy_reference,
  // The output differs, but not surely by a bug.
  small_difference,
  less_exact,
  unmeasured_noise,
  overflow,
  narrower_range,
  disputed,
};
constexpr auto names_of(DoubtCause /*tag*/) {
  return std::array{"none",       "wrote_nothing",    "small_update",    "no_values",
                    "unmoved",    "one_weak_output",  "noisy_reference", "small_difference",
                    "less_exact", "unmeasured_noise", "overflow",        "narrower_range",
                    "disputed"};
}

struct Doubt {
  DoubtCause cause = DoubtCause::none;
  std::string text;  // With the cure.

  explicit operator bool() const { return cause != DoubtCause::none; }
  bool is_of_a_difference() const { return cause >= DoubtCause::small_difference; }
};

// A match on inputs that could show a bug makes up for weak ones. Nothing makes up for a difference.
inline Doubt doubt_after_both(const Doubt& first, const Doubt& second) {
  if (first.is_of_a_difference()) return first;
  return second.is_of_a_difference() || !second ? second : first;
}

}  // namespace warpsweep
