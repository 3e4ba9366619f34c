// Decides whether an output is right, from counts of its values alone. docs/verification.md states the rule.
#pragma once

#include <cstdint>
#include <optional>

#include "judge/doubt.h"

namespace warpsweep {

enum class NumberKind {
  integer,        // A count or an index.
  short_integer,  // Of one or two bytes, and so perhaps a rounded float.
  tiny_float,     // Of one byte.
  short_float,    // Of two bytes. Its arithmetic is mostly done in a wider type.
  full_float,
  printed,  // Its noise cannot be measured.
};

// What the measured rounding noise says about the values that are not equal.
struct NoiseTally {
  std::int64_t unexplained = 0;  // By the reference's noise.
  std::int64_t coarse = 0;       // Explained by it, but further apart than rounding in their type takes them.
  bool hides_other_inputs = false;
  bool rounds_on_the_way = false;  // The reference keeps short floats between its steps.
  bool may_lean = false;           // The reference's roundings would explain all, if they leant one way.

  // With the variant's own noise too, which can spare it but never verify it.
  std::int64_t unexplained_by_both = 0;
  std::int64_t coarse_by_both = 0;
  std::int64_t apart = 0;  // Many times the noise away.
  std::int64_t far = 0;    // By a good part of the value's size.
};

struct Tally {
  NumberKind kind = NumberKind::full_float;
  bool has_tolerance = false;  // The user's own, which then decides alone.
  bool is_reference = true;    // Otherwise the other side is only another variant.
  std::int64_t values = 0;
  std::int64_t unequal = 0;
  std::int64_t differing = 0;  // By more than the last place of a float, or than the tolerance.
  std::int64_t hopeless = 0;   // Of those: a number on one side only.
  std::int64_t distant = 0;    // Of those: by more than one step, or for wider floats than loose rounding.
  std::optional<NoiseTally> noise;
};

enum class Ruling { right, wrong, cannot_tell };

struct Judgement {
  Ruling ruling = Ruling::right;
  DoubtCause cause = DoubtCause::none;  // Of `cannot_tell`.
  bool operator==(const Judgement&) const = default;
};

// Whether the noise is worth measuring.
bool depends_on_noise(const Tally& tally);
Judgement judge(const Tally& tally);

}  // namespace warpsweep
