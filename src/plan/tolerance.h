#pragma once

#include <algorithm>

#include "plan/plan.h"

namespace warpsweep {

// What a float type's rounding calls for, each as a share of a value.
struct Precision {
  double rounding = 0;    // Values this close are equal.
  double per_slope = 0;   // How far an approximate function, as of fast-math, may in effect move its input.
  double fine = 0;        // A difference above this is more than the value's own last bits.
  double unmoved = 0;     // Allowed where the inputs do not move a value, so that its noise is unknown.
  double loose = 0;       // A larger difference is no longer mere rounding, whatever the noise.
  double small_step = 0;  // Changes an input's last bits.
  double large_step = 0;  // Changes every rounding of a long sum.
  double far = 0;         // No rounding goes this far, not even that of an angle from a large index.
  double apart = 1;       // So many times the noise is plainly more than noise.
};

constexpr Precision precision_of(Scalar scalar) {
  if (is_held_as_bits(scalar))
    return {scalar == Scalar::bf16 ? 0x1p-7 : 0, 0x1p-18, 0x1p-4, 0x1p-7, 0x1p-4, 0x1p-6, 0x1p-4, 0x1p-5, 2};
  if (scalar == Scalar::f16) return {0x1p-10, 0x1p-18, 0x1p-5, 0x1p-9, 0x1p-5, 0x1p-9, 0x1p-6, 0x1p-5, 2};
  if (scalar == Scalar::f32) return {0x1p-21, 0x1p-18, 0x1p-16, 0x1p-12, 0x1p-12, 0x1p-20, 0x1p-9, 0x1p-5, 16};
  return scalar == Scalar::f64 ? Precision{0x1p-50, 0x1p-47, 0x1p-45, 0x1p-36, 0x1p-36, 0x1p-49, 0x1p-32, 0x1p-28, 16}
                               : Precision{};
}

// A value passes where |actual - expected| <= atol + rtol * max(|expected|, least).
struct Margin {
  double rtol = 0;
  double atol = 0;
  double least = 0;
  bool allows_noise = false;  // Or else where measured noise explains the difference.
};

// `small_value` is a magnitude that nine in ten of the expected values exceed.
inline Margin margin_for(const Plan& plan, Scalar scalar, double small_value) {
  const auto& [rtol, atol] = plan.tolerance;
  const bool has_floats = std::ranges::any_of(
      plan.buffers, [](const Buffer& buffer) { return buffer.is_compared() && is_float(buffer.type.scalar); });
  // An rtol that is meant for the floats must not loosen a count or an index beside them.
  if (!rtol || (has_floats && !is_float(scalar))) return {precision_of(scalar).rounding, atol.value_or(0), 0, !rtol};
  return {*rtol, atol.value_or(0), atol || !is_float(scalar) ? 0 : small_value};
}

}  // namespace warpsweep
