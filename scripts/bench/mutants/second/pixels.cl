#include "notation.h"

KERNEL(binomial_blur, 9216)(OUT(uchar, y, 96 * 96), ANY_IN(uchar, x, 96 * 96)) {
  const int r = ID / 96, c = ID % 96, w[5] = {1, 4, 6, 4, 1};
  int sum = 0;
  FOR(i, 5) {
    int line = 0;
    FOR(j, 5) {
      const int rr = CLAMP(r + (REWRITE(columns_first) ? j : i) - 2, 0, 95);
      int cc = c + (REWRITE(columns_first) ? i : j) - 2;
      if (BUG(left_edge_mirrored) && cc < 0) cc = -cc - 1;
      line += w[j] * x[rr * 96 + CLAMP(cc, 0, 95)];
    }
    sum += w[i] * (BUG(first_pass_truncated) ? line & ~15 : line);
  }
  y[ID] = REWRITE(float_rounding) ? (int)floor(sum * (1.0f / 256) + 0.5f) : (sum + (BUG(no_rounding) ? 0 : BUG(bias_of_seven_bits) ? 64 : 128)) >> 8;
}

KERNEL(bilinear_resize, 9216)(OUT(uchar, y, 96 * 96), IN(uchar, x, 131 * 131, 0, 256)) {
  const float scale = BUG(short_scale) ? 1.3645f : 131.0f / 96;
  const float fy = (ID / 96 + 0.5f) * scale - 0.5f;
  const float fx = REWRITE(offset_hoisted) ? fma((float)(ID % 96), scale, 0.5f * scale - 0.5f) : (ID % 96 + 0.5f) * scale - 0.5f;
  const int r = (int)fy, c = (int)fx, r1 = min(r + 1, 130), c1 = min(c + 1, BUG(right_clamp_short) ? 129 : 130);
  float u = fx - c, v = fy - r;
  if (BUG(weights_cut_to_six_bits)) { u = floor(u * 64) / 64; v = floor(v * 64) / 64; }
  const float a = x[r * 131 + c], b = x[r * 131 + c1], p = x[r1 * 131 + c], q = x[r1 * 131 + c1];
  float top = a + u * (b - a), bottom = p + u * (q - p);
  if (BUG(rows_kept_as_bytes)) { top = floor(top); bottom = floor(bottom); }
  float out = top + v * (bottom - top);
  if (REWRITE(four_weights)) out = a * (1 - u) * (1 - v) + b * u * (1 - v) + p * (1 - u) * v + q * u * v;
  if (REWRITE(vertical_first)) out = (a + v * (p - a)) * (1 - u) + (b + v * (q - b)) * u;
  y[ID] = (uchar)(out + (BUG(truncates) ? 0 : 0.5f));
}

KERNEL(quantise_rows_int8, 128)(OUT(int8, q, 128 * 258), OUT(float, scales, 128), ANY_IN(float, x, 128 * 258)) {
  x += ID * 258;
  float top = 0;
  FOR(i, BUG(peak_drops_tail) ? 256 : 258) top = fmax(top, fabs(x[REWRITE(peak_backwards) ? 257 - i : i]));
  const float scale = fmax(top, 1e-20f) / 127;
  scales[ID] = scale;
  FOR(i, 258) {
    const float t = REWRITE(reciprocal) ? x[i] * (127 / fmax(top, 1e-20f)) : REWRITE(double_division) ? (float)((double)x[i] * 127 / fmax(top, 1e-20f))
        : x[i] / (BUG(divides_by_bf16_scale) ? AS_BF16(scale) : scale);
    const int n = BUG(add_half_and_cast) ? (int)(t + 0.5f) : BUG(quotient_in_half) ? (int)rint(AS_HALF(t)) : (int)rint(t);
    q[ID * 258 + i] = CLAMP(n, -127, BUG(upper_limit_exclusive) ? 126 : 127);
  }
}

KERNEL(int8_gemm_requantise, 4096)(OUT(int8, y, 64 * 64), ANY_IN(int8, a, 64 * 130), ANY_IN(int8, b, 64 * 130), IN(int, bias, 64, -2000, 2000)) {
  const int row = ID / 64, col = ID % 64;
  int sum = BUG(bias_after_shift) ? bias[col] / 1024 * 1024 : bias[col], weights = 0;
  FOR(j, 65) {
    const int k = 2 * (REWRITE(backwards) ? 64 - j : j), zero = REWRITE(zero_point_hoisted) || BUG(zero_point_sum_drops_tail) ? 0 : 3;
    int pair = (a[row * 130 + k] - zero) * b[col * 130 + k] + (a[row * 130 + k + 1] - zero) * b[col * 130 + k + 1];
    if (!zero && !(BUG(zero_point_sum_drops_tail) && k == 128)) weights += b[col * 130 + k] + b[col * 130 + k + 1];
    sum += pair;
  }
  sum -= 3 * weights;
  const int n = BUG(division_for_shift) ? (sum + 512) / 1024 : REWRITE(two_shifts) ? ((sum >> 9) + 1) >> 1 : (sum + 512) >> 10;
  y[ID] = BUG(wraps_instead_of_saturating) ? n : CLAMP(n, -128, 127);
}

KERNEL(tone_map_srgb, 8192)(OUT(uchar, y, 8192), IN(float, x, 8192, 0, 2)) {
  const float v = x[ID] * x[ID] * 1.3f;
  float t = REWRITE(expanded) ? (v + v * v * 0.0625f) / (1 + v) : v * (1 + v / 16) / (1 + v);
  t = fmin(t, 1.0f);
  const float g = BUG(short_exponent) ? 0.42f : 1 / 2.4f;
  float s = 1.055f * (REWRITE(exp2_log2) ? exp2(g * log2(t)) : REWRITE(by_roots) ? cbrt(t * sqrt(sqrt(t))) : pow(t, g)) - 0.055f;
  if (t <= (BUG(threshold_misplaced_point) ? 0.031308f : 0.0031308f) && !BUG(no_linear_toe)) s = 12.92f * t;
  y[ID] = (uchar)fmin(fmax(BUG(times_256_truncated) ? s * 256 : s * 255 + 0.5f, 0.0f), 255.0f);
}

KERNEL(int4_gemv, 512)(OUT(half, y, 512), IN(uchar, w, 512 * 256, 0, 256), IN(half, scale, 512 * 8, 0.009, 0.011), ANY_IN(half, x, 512)) {
  float sum = 0;
  FOR(n, 8) {
    const int g = REWRITE(groups_backwards) ? 7 - n : n;
    float part = 0, inputs = 0;
    const float s = LOAD_HALF(scale, ID * 8 + g);
    FOR(i, 64) {
      const int k = g * 64 + i;
      int code = w[ID * 256 + k / 2] >> (k & 1) * 4 & 15;
      if (BUG(last_nibble_not_shifted) && k == 511) code = w[ID * 256 + 255] & 15;
      const float v = LOAD_HALF(x, k);
      if (REWRITE(scale_per_group)) part += (code - 8) * v;
      else if (REWRITE(offset_factored)) { part += code * v; inputs += v; }
      else if (BUG(weights_pass_through_bf16)) sum += AS_BF16((code - 8) * s) * v;
      else sum += (code - 8) * (BUG(scale_switches_late) && i == 0 && g ? LOAD_HALF(scale, ID * 8 + g - 1) : s) * v;
      if (BUG(half_accumulator)) sum = AS_HALF(sum);
    }
    sum += s * (part - 8 * inputs);
  }
  STORE_HALF(y, ID, sum);
}
