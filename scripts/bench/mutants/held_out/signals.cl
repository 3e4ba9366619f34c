#include "notation.h"

KERNEL(decimating_fir, 2048)(OUT(float, y, 2048), ANY_IN(float, x, 4096)) {
  WS_SHARED float taps[64];
  const float u = (LANE - 31) * 0.7853981634f, period = BUG(periodic_window) ? 63.f : 62.f;
  const float window = 0.54f - 0.46f * cos(6.283185307f * LANE / period);
  taps[LANE] = 0.25f * window * (LANE == 31 ? 1 : sin(u) / u);
  ws_barrier();
  float s[2] = {0, 0};
  FOR(k, REWRITE(folded) ? 32 : BUG(last_tap_dropped) ? 62 : 63) {
    const int i = 2 * ID + 31 - k, j = 2 * ID - 31 + k;
    float p = i >= 0 && i < (BUG(reads_one_past_end) ? 4097 : 4096) ? x[i] : BUG(start_replicated) && i < 0 ? x[0] : 0;
    if (REWRITE(folded) && k < 31 && j >= 0) p += x[j];
    s[REWRITE(polyphase) ? k & 1 : 0] += p * (BUG(taps_in_half) ? AS_HALF(taps[k]) : taps[k]);
  }
  y[ID] = s[0] + s[1];
}

KERNEL(ycbcr_to_rgb, 8192)(OUT(uchar, rgb, 3 * 8192), IN(uchar, luma, 8192, 0, 256), IN(uchar, chroma, 4096, 0, 256)) {
  const int r = ID / 128, c = ID % 128, at = min(r / 2, BUG(last_chroma_row_unused) ? 30 : 31) * 128 + c / 2 * 2;
  const int l = luma[ID] - 16, u = chroma[at] - 128, v = chroma[at + 1] - 128;
  const int base = (REWRITE(by_shifts) ? l * 256 + l * 32 + l * 8 + l * 2 : 298 * l);
  int p[3] = {base + (BUG(coefficient_truncated) ? 408 : 409) * v, base - 100 * u - 208 * v, base + 516 * u};
  if (REWRITE(offsets_folded)) p[1] = 298 * luma[ID] - 100 * chroma[at] - 208 * chroma[at + 1] + 34656;
  FOR(k, 3) {
    const int s = p[k] + (BUG(green_not_rounded) && k == 1 ? 0 : BUG(rounds_with_127) ? 127 : 128);
    rgb[ID * 3 + k] = REWRITE(clamp_before_shift) ? CLAMP(s, 0, 65535) >> 8 : CLAMP(s >> 8, 0, BUG(blue_clamps_to_254) && k == 2 ? 254 : 255);
  }
}

KERNEL(bilinear_resize, 9216)(OUT(uchar, y, 9216), IN(uchar, x, 61 * 61, 0, 256)) {
  const float ratio = BUG(ratio_in_fixed_point) ? 650.f / 1024 : 61.f / 96;
  float fr = (ID / 96 + 0.5f) * ratio - 0.5f, fc = (ID % 96 + 0.5f) * ratio - 0.5f;
  if (REWRITE(offset_hoisted)) fc = fma((float)(ID % 96), ratio, 0.5f * ratio - 0.5f);
  fr = fmax(fr, 0.f);
  if (!BUG(left_edge_extrapolates)) fc = fmax(fc, 0.f);
  const int r = (int)fr, c = (int)fc, r1 = min(r + 1, 60), c1 = BUG(right_edge_wraps) && r1 < 60 ? c + 1 : min(c + 1, 60);
  const float s = fr - r, t = fc - c, a = x[r * 61 + c], b = x[r * 61 + c1], d = x[r1 * 61 + c], e = x[r1 * 61 + c1];
  float top = a + t * (b - a), bottom = d + t * (e - d);
  if (BUG(rows_truncated)) { top = floor(top); bottom = floor(bottom); }
  float p = top + s * (bottom - top);
  if (REWRITE(four_weights)) p = (1 - s) * (1 - t) * a + (1 - s) * t * b + s * (1 - t) * d + s * t * e;
  if (REWRITE(vertical_first)) p = (a + s * (d - a)) * (1 - t) + (b + s * (e - b)) * t;
  y[ID] = CLAMP((int)(p + (BUG(truncates) ? 0 : 0.5f)), 0, 255);
}

KERNEL(morphological_gradient, 4096)(OUT(uchar, y, 4096), ANY_IN(uchar, x, 4096)) {
  const int r = ID / 64, c = ID % 64;
  int top = 0, low = 255;
  FOR(t, 25) {
    const int u = (REWRITE(transposed) ? t % 5 : t / 5) - 2, v = (REWRITE(transposed) ? t / 5 : t % 5) - 2;
    if (u * u + v * v > 5 || (BUG(centre_left_out) && u == 0 && v == 0)) continue;
    int i = r + u, j = c + v;
    if (REWRITE(clamped)) { i = CLAMP(i, 0, 63); j = CLAMP(j, 0, 63); }
    if (BUG(bottom_padded_with_zero) && i > 63) low = 0;
    if (i < 0 || i > 63 || j < 0 || j > 63) continue;
    if (BUG(tile_halo_one_short) && c == 31 && v == 2) continue;
    if (BUG(first_row_taken_for_padding) && i == 0 && r > 0) continue;
    top = max(top, (int)x[i * 64 + j]);
    low = min(low, (int)x[i * 64 + j]);
  }
  y[ID] = top - low;
}

KERNEL(band_decibels_half, 1024)(OUT(half, y, 1024), ANY_IN(float, power, 16 * 528)) {
  const int first = GROUP_ID * 528 + LANE * 8;
  float s = 0;
  FOR(t, BUG(last_bin_dropped) ? 22 : 23) {
    const int k = REWRITE(backwards) ? 22 - t : t;
    const float w = 12 - fabs(k - 11.f), p = power[first + (BUG(top_band_clamped_early) ? min(k, 524 - LANE * 8) : k)];
    s += REWRITE(scale_hoisted) ? w * p : w / 144 * p;
    if (BUG(half_accumulator)) s = AS_HALF(s);
  }
  if (REWRITE(scale_hoisted)) s *= 1.f / 144;
  STORE_HALF(y, ID, BUG(three_decibels_an_octave) ? 3 * log2(s) : REWRITE(base_two) ? 3.010299957f * log2(s) : 10 * log10(s));
}

KERNEL(biquad_bank, 64)(OUT(float, y, 64 * 400), ANY_IN(float, x, 64 * 400), IN(float, pitch, 64, 0.3, 2.5)) {
  const float a1 = BUG(coefficient_in_half) ? AS_HALF(-1.8f * cos(pitch[ID])) : -1.8f * cos(pitch[ID]), a2 = 0.81f, b = 0.095f;
  float x1 = 0, x2 = 0, o1 = 0, o2 = 0, s1 = 0, s2 = 0;
  if (BUG(history_starts_at_first_sample)) x1 = x2 = x[ID];
  FOR(t, 400) {
    const float p = x[t * 64 + ID];
    float o = b * p - b * x2 - a1 * o1 - a2 * o2;
    if (REWRITE(transposed_form)) { o = b * p + s1; s1 = s2 - a1 * o; s2 = -b * p - a2 * o; }
    if (REWRITE(direct_form_two)) { const float w = p - a1 * s1 - a2 * s2; o = b * (w - s2); s2 = s1; s1 = w; }
    x2 = BUG(history_lost_between_blocks) && t == 255 ? 0 : x1;
    x1 = p;
    o2 = o1;
    o1 = BUG(denormal_guard_too_high) && fabs(o) < 1e-3f ? 0 : o;
    y[t * 64 + ID] = o;
  }
}
