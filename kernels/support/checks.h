// The support kernels that compare outputs and measure their rounding noise. docs/verification.md has the method.

// What is kept of each output value's noise.
NUMBERS CURVE = 0, SMALL_NOISE = 1, LARGE_NOISE = 2, SLOPE = 3, SLOPE_ELSEWHERE = 4, NOISE_FIELDS = 5 END_NUMBERS
NUMBERS BY_NOISE = 0, AS_A_REPEAT = 1, WITH_BIAS = 2, FINDING_CANCELLATION = 3, FINDING_INNER_ROUNDING = 4 END_NUMBERS

WS_FUNCTION ulong magnitude_bits(ulong bits, uint type) { return bits & (~0UL >> (65 - 8 * size_of(type))); }
WS_FUNCTION bool is_finite_bits(ulong bits, uint type) { return !IS_FLOAT(type) || magnitude_bits(bits, type) < infinity_bits(type); }
WS_FUNCTION bool is_nan_bits(ulong bits, uint type) { return IS_FLOAT(type) && magnitude_bits(bits, type) + uint(type == F8E4M3) > infinity_bits(type); }

// Subtracts in the values' own precision.
WS_FUNCTION float minus(ulong a, ulong b, uint type) {
#ifdef WS_FP64
  if (type == F64) return float(ws_bits_double(a) - ws_bits_double(b));
#endif
  if (IS_FLOAT(type)) return to_float(a, type) - to_float(b, type);
  const ulong sign = type % 2 == 0 ? 1UL << (8 * size_of(type) - 1) : 0UL;
  return (a ^ sign) >= (b ^ sign) ? float((a ^ sign) - (b ^ sign)) : -float((b ^ sign) - (a ^ sign));
}

// Whether |a - e| <= atol + rtol * max(|e|, least). The three are doubles for doubles, and otherwise floats.
WS_FUNCTION bool is_within(ulong a, ulong e, uint type, ulong rtol, ulong atol, ulong least) {
#ifdef WS_FP64
  if (type == F64) {
    const double size = fmax(fabs(ws_bits_double(e)), ws_bits_double(least));
    return fabs(ws_bits_double(a) - ws_bits_double(e)) <= ws_bits_double(atol) + ws_bits_double(rtol) * size;
  }
#endif
  const float size = fmax(fabs(minus(e, 0UL, type)), ws_bits_float(uint(least)));
  return fabs(minus(a, e, type)) <= ws_bits_float(uint(atol)) + ws_bits_float(uint(rtol)) * size;
}

// Rounding grows at most with the root of the step, and a kink or a jump with the step itself.
WS_FUNCTION bool is_kink(float small, float large, uint type) { return large > (type == F64 ? 4096 : 256) * small; }

// Noise that still grows, as in a very long sum, has not all been seen.
WS_FUNCTION float noise_margin(float small, float large, uint type) {
  if (is_kink(small, large, type)) return 8 * small;
  return 2 * fmax(small, large > 16 * small ? 4 * fmin(large, 64 * small) : large);
}

#if IN_PART(1)
// Noise is kept in floats, so doubles beyond their range get the loose limit. Gives -1 for other values.
WS_FUNCTION int passes_beyond_floats(ulong a, ulong e, uint type, float loose) {
#ifdef WS_FP64
  const double gap = fabs(ws_bits_double(a) - ws_bits_double(e)), size = fabs(ws_bits_double(e));
  if (type == F64 && (gap < 1e-36 || size > 1e36)) return gap <= loose * size ? 1 : 0;
#endif
  return -1;
}

// Finds a Difference, by the given Criteria. With `sides` 1 or 2, that many of the noises are given.
KERNEL(ws_compare, SWEPT_REGION BYTES(2, other) ROWS_OF(other) VALUE(ulong, rtol) VALUE(ulong, atol) VALUE(ulong, least)
       VALUE(ulong, poison) VALUE(uint, sides) ARRAY(3, float, other_noise) VALUE(ulong, other_noise_row)
       ARRAY(4, float, noise) VALUE(ulong, noise_row) VALUE(float, per_slope) VALUE(float, fine) VALUE(float, unmoved)
       VALUE(float, loose) VALUE(float, small_value) VALUE(float, cancellation) VALUE(uint, rule)
       VALUE(float, rounding) VALUE(float, times) VALUE(float, least_share) VALUE(float, most_share)) {
#ifdef FLOAT_BITS
  if (type == F32 && data_pitch == 0 && other_pitch == 0) {
    uint in_doubt = 0;
    FOR_EACH_INDEX(i, count) in_doubt |= (FLOAT_BITS(data)[i] ^ FLOAT_BITS(other)[i]) | uint(FLOAT_BITS(data)[i] == uint(poison));
    if (in_doubt == 0) return;
  }
#endif
  uint differing = 0, first = ~0u, second = 0, third = 0;
  FOR_EACH_INDEX(i, count) {
    const ulong index = start + i;
    const ulong a = SCALAR_AT(data, index), e = SCALAR_AT(other, index);
    if (!is_finite_bits(a, type) || !is_finite_bits(e, type)) {
      if (a != poison && (a == e || (is_nan_bits(a, type) && is_nan_bits(e, type)))) continue;
      ++second;
    } else if (a == e || is_within(a, e, type, rtol, atol, least)) {
      continue;
    } else if (sides > 0) {
      float margin = 0, slope = 0, elsewhere = 0, small = 0, large[2] = {0, 0};
      bool has_kink = false;
      NOT_UNROLLED for (uint side = 0; side < sides; ++side) {
        const ulong at = index / data_row_scalars * (side == 0 ? other_noise_row : noise_row) + index % data_row_scalars;
#define OWN(field) (side == 0 ? other_noise[INDEX(at * NOISE_FIELDS + field)] : noise[INDEX(at * NOISE_FIELDS + field)])
        small = OWN(SMALL_NOISE), large[side] = OWN(LARGE_NOISE);
        if (side == 0) has_kink = is_kink(small, large[0], type);
        margin = fmax(margin, noise_margin(small, large[side], type));
        slope = fmax(slope, OWN(SLOPE));
        elsewhere = fmax(elsewhere, fmax(slope, OWN(SLOPE_ELSEWHERE)));
      }
      const float gap = fabs(minus(a, e, type)), size = fabs(minus(e, 0UL, type));
      const float limit = !IS_FLOAT(type) ? 1 : loose * (elsewhere > 0 ? size + elsewhere : fmax(size, small_value));
      if (rule == FINDING_CANCELLATION) {
        third += uint(gap >= cancellation && gap > fine * size && gap <= margin + per_slope * slope);
        continue;
      }
      if (rule == FINDING_INNER_ROUNDING) {
        third += uint(small > 4 * rounding * (size + slope / 16));  // A third difference weighs eight half places.
        continue;
      }
      if (IS_FLOAT(type) && most_share > 0) margin = fmin(margin, most_share * (size + slope));
      margin += fmin(per_slope * elsewhere, fmax(fine * (size + slope), cancellation));
      // Where the inputs do not move a value, its noise is unknown.
      if (IS_FLOAT(type) && elsewhere == 0) margin = unmoved * fmax(size, small_value);
      if (rule == AS_A_REPEAT) margin = limit;
      // N roundings make a noise of the root of N last places, but add up to N of them if they lean one way.
      if (rule == WITH_BIAS && !has_kink && large[1] > 0 && large[0] > 16 * large[1]) margin += large[0] / (2 * per_slope * size) * large[0];
      margin = fmax(times * margin, least_share * fmax(size + elsewhere, small_value));
      const int beyond_floats = passes_beyond_floats(a, e, type, loose);
      if (beyond_floats > 0) continue;
      if (beyond_floats < 0 && gap <= margin) {
        third += uint(gap > limit);
        continue;
      }
    }
    ++differing, first = min(first, i);
  }
  ADD_FINDINGS(differing, first, second, third);
}
#endif

#if IN_PART(2)
// Counts the values that hold `poison`, those that are further than `atol` from zero, and those that are not finite.
KERNEL(ws_survey, SWEPT_REGION VALUE(ulong, poison) VALUE(ulong, atol)) {
  uint poisoned = 0, first = ~0u, telling = 0, infinite = 0;
  FOR_EACH_INDEX(i, count) {
    const ulong bits = SCALAR_AT(data, start + i);
    if (bits == poison) ++poisoned, first = min(first, i);
    if (!is_finite_bits(bits, type)) ++infinite;
    else if (atol != 0) telling += uint(!is_within(bits, 0UL, type, 0UL, atol, 0UL));
    else telling += uint((!IS_FLOAT(type) ? bits : magnitude_bits(bits, type)) != 0);
  }
  ADD_FINDINGS(poisoned, first, telling, infinite);
}
#endif

#if IN_PART(6)
KERNEL(ws_checksum, SWEPT_REGION) {
  ulong sum = 0;
  FOR_EACH_INDEX(i, count) sum ^= scramble(SCALAR_AT(data, start + i) + (start + i) * 0x9e3779b97f4a7c15UL);
  ADD_FINDINGS(0u, 0u, uint(sum), uint(sum >> 32));
}
#endif

#if IN_PART(5)
// Moves each value by `steps` equal steps of a random length. They lead towards the magnitude `middle` and stay within
// `least` and `most`. The step is rounded first, so that the points lie exactly on a line.
KERNEL(ws_move, SWEPT_REGION VALUE(ulong, seed) VALUE(uint, steps) VALUE(float, share) VALUE(float, least)
       VALUE(float, middle) VALUE(float, most)) {
  WITH_COPY_FOR_F32 FOR_EACH_INDEX(i, count) {
    const ulong at = PLACE_IN(data, start + i), bits = LOAD(data, at, size_of(type)), own = magnitude_bits(bits, type);
    if (own == 0 || !is_finite_bits(bits, type)) continue;
    const float size = minus(own, 0UL, type);
    const float length = share * fmax(size, middle) * (0.25f + uint(scramble(seed + (start + i) * 0x9e3779b97f4a7c15UL) >> 40) / 22369621.0f);
    const float step = size < middle ? fmin(length, fmax(most - size, 0.0f) / 4) : -fmin(length, fmax(size - least, 0.0f) / 4);
    if (!isfinite(size)) continue;
    ulong moved = 0;
#ifdef WS_FP64
    EXACT double wide_step = (ws_bits_double(own) + step) - ws_bits_double(own);
    if (type == F64) moved = ws_double_bits(fma(wide_step, double(steps), ws_bits_double(own)));
#endif
    EXACT float rounded_step = to_float(from_float(size + step, type), type) - size;
    if (type != F64) moved = from_float(fma(rounded_step, float(steps), size), type);
    STORE(data, at, size_of(type), moved | (bits ^ own));
  }
}
#endif

#if IN_PART(3)
// Takes the output after `steps` of three steps. The third difference cancels a smooth function and leaves its rounding.
KERNEL(ws_add_noise, SWEPT_REGION BYTES(2, other) ROWS_OF(other) ARRAY(3, float, noise) VALUE(uint, steps)
       VALUE(uint, is_large) VALUE(uint, draw) VALUE(float, share)) {
  FOR_EACH_INDEX(i, count) {
#define NOISE(field) noise[INDEX((start + i) * NOISE_FIELDS + (field))]
    const ulong moved = SCALAR_AT(data, start + i), still = SCALAR_AT(other, start + i);
    const float change = minus(moved, still, type);
    const float curve = NOISE(CURVE) = steps == 1 ? 3 * change : NOISE(CURVE) + (steps == 2 ? -3 * change : change);
    if (is_large != 0 && steps == 3 && IS_FLOAT(type) && isfinite(change)) {
      // A jump, as to a marker value, is no slope.
      const bool is_smooth = draw == 0 && 2 * fabs(curve) <= fabs(change);
      const float most = is_smooth ? fabs(change) : fmin(fabs(minus(moved, 0UL, type)), fabs(minus(still, 0UL, type)));
      const uint slope = draw == 0 ? SLOPE : SLOPE_ELSEWHERE;
      NOISE(slope) = fmax(NOISE(slope), fmin(fabs(change), most) / (3 * share));
    }
    if (draw > 0) continue;
    const uint kept = is_large != 0 ? LARGE_NOISE : SMALL_NOISE;
    // An integer is in doubt only where a change of the inputs' last bits changes it.
    if (!IS_FLOAT(type) && is_large == 0) NOISE(kept) = fmax(NOISE(kept), fabs(change) / 2);
    if (IS_FLOAT(type) && steps == 3 && isfinite(curve)) NOISE(kept) = fmax(NOISE(kept), fabs(curve));
  }
}
#endif
