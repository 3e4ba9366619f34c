// The part of support.cl that compares outputs and measures their rounding noise. docs/verification.md has the method.

#define SCALAR_AT(base, index) \
  (base + base##_offset + place(index, base##_row_scalars, base##_pitch, size_of(type)))
#define REGION(name) WS_GLOBAL uchar* name, ulong name##_offset, ulong name##_pitch, ulong name##_row_scalars
#define SWEPT_REGION REGION(data), ulong start, uint count, uint type, WS_GLOBAL uint* findings

// What is kept of each output value's noise.
enum { CURVE, SMALL_NOISE, LARGE_NOISE, SLOPE, SLOPE_ELSEWHERE, NOISE_FIELDS };
enum { BY_NOISE, AS_A_REPEAT, WITH_BIAS, FINDING_CANCELLATION, AS_UNMEASURED };

WS_FUNCTION ulong magnitude_bits(ulong bits, uint type) { return bits & (~0UL >> (65 - 8 * size_of(type))); }
WS_FUNCTION bool is_finite_bits(ulong bits, uint type) { return !IS_FLOAT(type) || magnitude_bits(bits, type) < infinity_bits(type); }
WS_FUNCTION bool is_nan_bits(ulong bits, uint type) { return IS_FLOAT(type) && magnitude_bits(bits, type) + (type == F8E4M3) > infinity_bits(type); }

// Subtracts in the values' own precision.
WS_FUNCTION float minus(ulong a, ulong b, uint type) {
#ifdef WS_FP64
  if (type == F64) return (float)(ws_bits_double(a) - ws_bits_double(b));
#endif
  if (IS_FLOAT(type)) return to_float(a, type) - to_float(b, type);
  const ulong sign = type % 2 == 0 ? 1UL << (8 * size_of(type) - 1) : 0;
  return (a ^ sign) >= (b ^ sign) ? (float)((a ^ sign) - (b ^ sign)) : -(float)((b ^ sign) - (a ^ sign));
}

// Whether |a - e| <= atol + rtol * max(|e|, least). The three are doubles for doubles, and otherwise floats.
WS_FUNCTION bool is_within(ulong a, ulong e, uint type, ulong rtol, ulong atol, ulong least) {
#ifdef WS_FP64
  if (type == F64) {
    const double size = fmax(fabs(ws_bits_double(e)), ws_bits_double(least));
    return fabs(ws_bits_double(a) - ws_bits_double(e)) <= ws_bits_double(atol) + ws_bits_double(rtol) * size;
  }
#endif
  const float size = fmax(fabs(minus(e, 0, type)), ws_bits_float((uint)least));
  return fabs(minus(a, e, type)) <= ws_bits_float((uint)atol) + ws_bits_float((uint)rtol) * size;
}

// Rounding grows at most with the root of the step, and a kink with the step itself. Noise that still grows, as in a
// very long sum, has not all been seen.
WS_FUNCTION float noise_margin(WS_GLOBAL const float* noise, uint type) {
  const float small = noise[SMALL_NOISE], large = noise[LARGE_NOISE];
  if (large > (type == F64 ? 4096 : 256) * small) return 8 * small;
  return 2 * fmax(small, large > 16 * small ? 4 * fmin(large, 64 * small) : large);
}

#if IN_PART(1)
// Noise is kept in floats, so doubles beyond their range get the loose limit. Gives -1 for other values.
WS_FUNCTION int passes_beyond_floats(ulong a, ulong e, uint type, float loose) {
#ifdef WS_FP64
  const double gap = fabs(ws_bits_double(a) - ws_bits_double(e)), size = fabs(ws_bits_double(e));
  if (type == F64 && (gap < 1e-36 || size > 1e36)) return gap <= loose * size;
#endif
  return -1;
}

// Finds a Difference, or under the last two rules what count_cancelled and leaning give. With `sides` 1 or 2, that many
// of the noises are given. `rule` is a Comparison::Rule.
WS_KERNEL void ws_compare(SWEPT_REGION, REGION(other), ulong rtol, ulong atol, ulong least, ulong poison, uint sides,
                          WS_GLOBAL const float* other_noise, ulong other_noise_row, WS_GLOBAL const float* noise,
                          ulong noise_row, float per_slope, float fine, float unmoved, float loose, float small_value,
                          float cancellation, uint rule) {
  uint differing = 0, first = ~0u, second = 0, third = 0;
  FOR_EACH_INDEX(i, count) {
    const ulong index = start + i;
    const ulong a = load_bits(SCALAR_AT(data, index), size_of(type)), e = load_bits(SCALAR_AT(other, index), size_of(type));
    if (!is_finite_bits(a, type) || !is_finite_bits(e, type)) {
      if (a != poison && (a == e || (is_nan_bits(a, type) && is_nan_bits(e, type)))) continue;
      ++second;
    } else if (a == e || is_within(a, e, type, rtol, atol, least)) {
      continue;
    } else if (sides > 0) {
      float margin = 0, slope = 0, elsewhere = 0, large[2] = {0, 0};
      for (uint side = 0; side < sides; ++side) {
        const ulong at = index / data_row_scalars * (side == 0 ? other_noise_row : noise_row) + index % data_row_scalars;
        WS_GLOBAL const float* own = (side == 0 ? other_noise : noise) + at * NOISE_FIELDS;
        margin = fmax(margin, noise_margin(own, type));
        slope = fmax(slope, own[SLOPE]);
        elsewhere = fmax(elsewhere, fmax(slope, own[SLOPE_ELSEWHERE]));
        large[side] = own[LARGE_NOISE];
      }
      const float excess = minus(a, e, type), gap = fabs(excess), value = minus(e, 0, type), size = fabs(value);
      const float limit = !IS_FLOAT(type) ? 1 : loose * (elsewhere > 0 ? size + elsewhere : fmax(size, small_value));
      if (rule == FINDING_CANCELLATION) {
        third += gap >= cancellation && gap > fine * size && gap <= margin + per_slope * slope;
        continue;
      }
      margin += fmin(per_slope * elsewhere, fmax(fine * (size + slope), cancellation));
      // Where the inputs do not move a value, its noise is unknown.
      if (IS_FLOAT(type) && elsewhere == 0) margin = unmoved * fmax(size, small_value);
      if (rule == AS_A_REPEAT) margin = limit;
      // N roundings make a noise of the root of N last places, but add up to N of them if they lean one way.
      if (rule == WITH_BIAS && large[1] > 0 && large[0] > 16 * large[1]) margin += large[0] / (2 * per_slope * size) * large[0];
      const int beyond_floats = passes_beyond_floats(a, e, type, loose);
      if (beyond_floats > 0) continue;
      if (beyond_floats < 0 && gap <= margin) {
        third += rule != AS_UNMEASURED && gap > limit;
        continue;
      }
      const float unmeasured = type != F16 && type != BF16 ? 4 * loose * fmax(size + slope, small_value) : elsewhere == 0 ? limit : 0;
      const bool is_less_precise = large[1] > 16 * large[0] && large[1] > fine * (size + slope);
      if (beyond_floats < 0 && rule == AS_UNMEASURED && gap <= unmeasured && !is_less_precise) {
        second += excess > 0, third += (excess > 0) == (value > 0);
        continue;
      }
    }
    ++differing, first = min(first, i);
  }
  add_findings(findings, differing, first, second, third);
}
#endif

#if IN_PART(2)
// Counts the values that hold `poison`, those that are further than `atol` from zero, and those that are not finite.
WS_KERNEL void ws_survey(SWEPT_REGION, ulong poison, ulong atol) {
  uint poisoned = 0, first = ~0u, telling = 0, infinite = 0;
  FOR_EACH_INDEX(i, count) {
    const ulong bits = load_bits(SCALAR_AT(data, start + i), size_of(type));
    if (bits == poison) ++poisoned, first = min(first, i);
    if (!is_finite_bits(bits, type)) ++infinite;
    else if (atol != 0) telling += !is_within(bits, 0, type, 0, atol, 0);
    else telling += (!IS_FLOAT(type) ? bits : magnitude_bits(bits, type)) != 0;
  }
  add_findings(findings, poisoned, first, telling, infinite);
}

WS_KERNEL void ws_checksum(SWEPT_REGION) {
  ulong sum = 0;
  FOR_EACH_INDEX(i, count) sum ^= scramble(load_bits(SCALAR_AT(data, start + i), size_of(type)) + (start + i) * 0x9e3779b97f4a7c15UL);
  add_findings(findings, 0, 0, (uint)sum, (uint)(sum >> 32));
}
#endif

#if IN_PART(3)
// Moves each value by `steps` equal steps of a random length. They lead towards the magnitude `middle` and stay within
// `least` and `most`. The step is rounded first, so that the points lie exactly on a line.
WS_KERNEL void ws_move(SWEPT_REGION, ulong seed, uint steps, float share, float least, float middle, float most) {
  FOR_EACH_INDEX(i, count) {
    WS_GLOBAL uchar* const at = SCALAR_AT(data, start + i);
    const ulong bits = load_bits(at, size_of(type)), own = magnitude_bits(bits, type);
    if (own == 0 || !is_finite_bits(bits, type)) continue;
    const float size = minus(own, 0, type);
    const float length = share * fmax(size, middle) * (0.25f + (scramble(seed + (start + i) * 0x9e3779b97f4a7c15UL) >> 40) / 22369621.0f);
    const float step = size < middle ? fmin(length, fmax(most - size, 0.0f) / 4) : -fmin(length, fmax(size - least, 0.0f) / 4);
    if (!isfinite(size)) continue;
    ulong moved = 0;
#ifdef WS_FP64
    if (type == F64) moved = ws_double_bits(fma((ws_bits_double(own) + step) - ws_bits_double(own), (double)steps, ws_bits_double(own)));
#endif
    if (type != F64) moved = from_float(fma(to_float(from_float(size + step, type), type) - size, (float)steps, size), type);
    store_bits(at, size_of(type), moved | (bits ^ own));
  }
}

// Takes the output after `steps` of three steps. The third difference cancels a smooth function and leaves its rounding.
WS_KERNEL void ws_add_noise(SWEPT_REGION, REGION(other), WS_GLOBAL float* noise, uint steps, uint is_large, uint draw, float share) {
  FOR_EACH_INDEX(i, count) {
    WS_GLOBAL float* const own = noise + (start + i) * NOISE_FIELDS;
    const ulong moved = load_bits(SCALAR_AT(data, start + i), size_of(type)), still = load_bits(SCALAR_AT(other, start + i), size_of(type));
    const float change = minus(moved, still, type);
    const float curve = own[CURVE] = steps == 1 ? 3 * change : own[CURVE] + (steps == 2 ? -3 * change : change);
    if (is_large && steps == 3 && IS_FLOAT(type) && isfinite(change)) {
      // A jump, as to a marker value, is no slope.
      const bool is_smooth = draw == 0 && 2 * fabs(curve) <= fabs(change);
      const float most = is_smooth ? fabs(change) : fmin(fabs(minus(moved, 0, type)), fabs(minus(still, 0, type)));
      WS_GLOBAL float* const slope = own + (draw == 0 ? SLOPE : SLOPE_ELSEWHERE);
      *slope = fmax(*slope, fmin(fabs(change), most) / (3 * share));
    }
    if (draw > 0) continue;
    WS_GLOBAL float* const kept = own + (is_large ? LARGE_NOISE : SMALL_NOISE);
    // An integer is in doubt only where a change of the inputs' last bits changes it.
    if (!IS_FLOAT(type) && !is_large) *kept = fmax(*kept, fabs(change) / 2);
    if (IS_FLOAT(type) && steps == 3 && isfinite(curve)) *kept = fmax(*kept, fabs(curve));
  }
}
#endif
