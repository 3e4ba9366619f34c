#include "notation.h"

KERNEL(quantise, 256)(OUT(int8, q, 256 * 512), OUT(float, scales, 256), IN(float, x, 256 * 512, -3, 3)) {
  x += ID * 512;
  float top = 0;
  FOR(i, BUG(maximum_of_half) ? 256 : 512) top = fmax(top, BUG(signed_maximum) ? x[i] : fabs(x[i]));
  const float scale = top / (BUG(range_of_128) ? 128 : 127);
  FOR(i, 512) {
    const float level = REWRITE(reciprocal) ? x[i] * (127 / top) : REWRITE(divides_first) ? x[i] / top * 127 : x[i] / (BUG(scale_through_half) ? AS_HALF(scale) : scale);
    q[ID * 512 + i] = (int8)CLAMP((int)(BUG(truncates) ? level : rint(level)), -127, 127);
  }
  scales[ID] = scale;
}

KERNEL(dequantise_half, 65536)(OUT(half, w, 65536), IN(uchar, packed, 32768, 0, 255), IN(half, scales, 2048, 0.01, 0.1)) {
  const int byte = packed[ID / 2], nibble = (ID % 2 == (BUG(nibbles_swapped) ? 0 : 1) ? byte >> 4 : byte) & (BUG(three_bits) ? 7 : 15);
  const float scale = LOAD_HALF(scales, BUG(scale_of_next_block) ? (ID + 1) / 32 : BUG(blocks_of_64) ? ID / 64 * 2 : ID / 32);
  const float zero = BUG(zero_point) ? 7.5f : 8;
  STORE_HALF(w, ID, REWRITE(expanded) ? nibble * scale - zero * scale : REWRITE(through_table) ? (nibble / 15.0f * 15 - zero) * scale : (nibble - zero) * scale);
}

KERNEL(gemm_int8, 4096)(OUT(float, c, 4096), IN(int8, a, 64 * 256, -128, 127), IN(int8, b, 256 * 64, -128, 127),
                        IN(float, scales, 64, 0.001, 0.002)) {
  const int row = ID / 64, column = ID % 64;
  int sum = 0;
  float blocks = 0;
  FOR(k, BUG(drops_last_term) ? 255 : 256) {
    const int left = a[row * 256 + k];
    sum += (BUG(unsigned_bytes) ? left & 255 : BUG(symmetric_clamp) ? max(left, -127) : left) * b[k * 64 + column];
    if (REWRITE(scaled_by_block) && k % 32 == 31) blocks += sum * scales[row] * scales[column], sum = 0;
  }
  if (BUG(sixteen_bit_sum)) sum = (short)sum;
  c[ID] = blocks + (REWRITE(scales_first) ? sum * (scales[row] * scales[column]) : sum * scales[row] * scales[BUG(row_scale_twice) ? row : column]);
}

KERNEL(grey, 65536)(OUT(uchar, out, 65536), IN(uchar, rgb, 3 * 65536, 0, 255)) {
  const int red = rgb[3 * ID + (BUG(channels_swapped) ? 2 : 0)], green = rgb[3 * ID + 1], blue = rgb[3 * ID + (BUG(channels_swapped) ? 0 : 2)];
  const int sum = REWRITE(relative_to_green) ? 256 * green + 77 * (red - green) + 29 * (blue - green) : 77 * red + (BUG(weight_off) ? 151 : 150) * green + 29 * blue;
  const int level = REWRITE(in_floats) ? (int)(sum / 256.0f + 0.5f) : (sum + (BUG(truncates) ? 0 : BUG(ties_down) ? 127 : 128)) >> 8;
  if (!BUG(last_unwritten) || ID < 65535) out[ID] = level;
}

KERNEL(rotary, 16384)(OUT(float, y, 32768), IN(float, x, 32768, -1, 1)) {
  const int pair = ID % 32, position = ID / 32 % 16 + (BUG(counts_from_one) ? 1 : 0);
  const float angle = position * (1.0f / (1 << pair / (BUG(wrong_base) ? 3 : 4)));
  const float c = BUG(table_through_half) ? AS_HALF(cos(angle)) : cos(angle), s = BUG(turns_backwards) ? -sin(angle) : sin(angle);
  const float a = x[2 * ID], b = x[2 * ID + 1], shared_part = c * (a + b);
  const float first = REWRITE(three_products) ? shared_part - b * (c + s) : REWRITE(fused) ? fma(a, c, -b * s) : a * c - b * s;
  y[2 * ID] = first;
  y[2 * ID + 1] = REWRITE(three_products) ? shared_part + a * (s - c) : (BUG(uses_new_value) ? first : a) * s + b * c;
}

KERNEL(window_table, 4096)(OUT(float, w, 4096)) {
  const float turn = BUG(short_pi) ? 6.28f : 6.283185307f, angle = turn * (ID + (BUG(shifted) ? 1 : 0)) / (BUG(symmetric) ? 4095 : 4096);
  const float half_sine = sin(angle / 2), wave = REWRITE(half_angle) ? 1 - 2 * half_sine * half_sine : REWRITE(as_sine) ? sin(angle + 1.570796327f) : cos(angle);
  w[ID] = BUG(other_coefficients) ? 0.53836f - 0.46164f * wave : 0.54f - 0.46f * (BUG(coarse) ? COARSE(wave) : wave);
}
