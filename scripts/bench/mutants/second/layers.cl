#include "notation.h"

WS_FUNCTION float chop_bf16(float x) { return ws_bits_float(ws_float_bits(x) & 0xffff0000u); }

KERNEL(linear_gelu_half, 3072)(OUT(half, y, 48 * 64), ANY_IN(half, x, 48 * 203), ANY_IN(half, w, 203 * 64), ANY_IN(float, bias, 64)) {
  const int row = ID / 64, col = ID % 64;
  float part[4] = {0, 0, 0, 0};
  FOR(j, BUG(last_column_drops_tail) && col == 63 ? 200 : 203) {
    const int k = REWRITE(backwards) ? 202 - j : j, p = REWRITE(split_k) ? k & 3 : 0;
    part[p] += LOAD_HALF(x, row * 203 + k) * LOAD_HALF(w, k * 64 + col);
    if (BUG(half_accumulator)) part[p] = AS_HALF(part[p]);
  }
  const float v = ((part[0] + part[1]) + (part[2] + part[3])) * 0.07f + bias[col];
  const float u = 0.7978845608f * (v + (BUG(cubic_digit_dropped) ? 0.04715f : 0.044715f) * v * v * v);
  float g = REWRITE(as_sigmoid) ? v / (1 + exp(-2 * u)) : 0.5f * v * (1 + tanh(u));
  if (BUG(quick_gelu)) g = v / (1 + exp(-1.702f * v));
  if (BUG(early_saturation) && fabs(v) > 3) g = fmax(v, 0.0f);
  STORE_HALF(y, ID, g);
}

KERNEL(tiled_gemm_relu6, 1600)(INOUT(float, c, 40 * 40, -1, 1), IN(float, a, 40 * 300, -1, 1), IN(float, b, 300 * 40, -0.42, 0.42)) {
  WS_SHARED float ta[64];
  WS_SHARED float tb[64];
  const int ly = LANE / 8, lx = LANE % 8, row = GROUP_ID / 5 * 8 + ly, col = GROUP_ID % 5 * 8 + lx;
  float sum = REWRITE(start_from_c) ? 0.5f * c[row * 40 + col] : 0;
  double wide = 0;
  FOR(t, 38) {
    const int ka = t * 8 + lx, kb = t * 8 + ly;
    if (ka < 300 || !BUG(stale_tail_tile)) {
      ta[LANE] = ka < 300 ? a[row * 300 + ka] : 0;
    }
    if (kb < 300 || !BUG(stale_tail_tile)) {
      tb[LANE] = kb < (BUG(guard_one_short) ? 299 : 300) ? b[kb * 40 + col] : 0;
    }
    ws_barrier();
    float tile = 0;
    FOR(k, 8) {
      float p = ta[ly * 8 + k], q = tb[k * 8 + lx];
      if (BUG(operands_chopped)) { p = COARSE(p); q = COARSE(q); }
      if (REWRITE(double_sum)) wide += (double)p * q;
      else if (REWRITE(sum_per_tile)) tile = fma(p, q, tile);
      else sum += p * q;
    }
    sum += tile;
    ws_barrier();
  }
  sum += (float)wide;
  if (!REWRITE(start_from_c) && !(BUG(corner_tile_skips_beta) && GROUP_ID == 24)) sum += 0.5f * c[row * 40 + col];
  sum = fmax(sum, 0.0f);
  c[row * 40 + col] = BUG(no_upper_clamp) ? sum : fmin(sum, 6.0f);
}

KERNEL(conv3x3_hardswish, 4096)(OUT(float, y, 4 * 32 * 32), ANY_IN(float, x, 12 * 32 * 32), ANY_IN(float, w, 4 * 12 * 9)) {
  const int o = ID / 1024, r = ID / 32 % 32, c = ID % 32;
  float sum = 0;
  FOR(n, 108) {
    const int ch = REWRITE(channels_inside) ? n % 12 : n / 9, tap = REWRITE(channels_inside) ? n / 12 : n % 9;
    const int rr = r + tap / 3 - 1, cc = c + tap % 3 - 1;
    bool inside = rr >= 0 && rr < 32 && cc >= 0 && cc < 32;
    if (BUG(first_pixel_taken_for_padding) && ch * 1024 + rr * 32 + cc <= 0) inside = false;
    if (BUG(bottom_halo_from_next_channel) && rr == 32 && cc >= 0 && cc < 32 && ch < 11) inside = true;
    if (!inside) continue;
    const float weight = BUG(weights_cached_as_half) ? AS_HALF(w[o * 108 + ch * 9 + tap]) : w[o * 108 + ch * 9 + tap];
    sum += x[ch * 1024 + rr * 32 + cc] * (REWRITE(scale_folded) ? weight * 0.1f : weight);
  }
  if (!REWRITE(scale_folded)) sum *= 0.1f;
  const float gate = BUG(gate_not_capped) ? fmax(sum + 3, 0.0f) : fmin(fmax(sum + 3, 0.0f), 6.0f);
  y[ID] = REWRITE(piecewise) ? (sum <= -3 ? 0 : sum >= 3 ? sum : sum * fma(sum, 1.0f / 6, 0.5f)) : BUG(short_sixth) ? sum * gate * 0.1667f : sum * gate / 6;
}

KERNEL(swiglu_bf16, 1024)(OUT(bf16, y, 32 * 32), ANY_IN(bf16, x, 32 * 260), ANY_IN(bf16, wg, 32 * 260), ANY_IN(bf16, wu, 32 * 260)) {
  const int row = ID / 32, col = ID % 32;
  float g = 0, u = 0, g2 = 0, u2 = 0;
  FOR(k, 260) {
    const float v = LOAD_BF16(x, row * 260 + k), p = v * LOAD_BF16(wg, col * 260 + k), q = v * LOAD_BF16(wu, col * 260 + k);
    if (REWRITE(two_halves) && k >= 130) { g2 += p; u2 += q; continue; }
    g += p;
    if (!(BUG(up_drops_last) && k == 259)) u += q;
    if (BUG(partials_spilled_as_bf16) && k % 32 == 31) { g = AS_BF16(g); u = AS_BF16(u); }
  }
  g = (g + g2) * 0.0625f;
  u = (u + u2) * 0.0625f;
  float s = REWRITE(exp2_reciprocal) ? 1 / (1 + exp2(-1.442695041f * g)) : 1 / (1 + exp(-g));
  if (REWRITE(by_sign) && g < 0) s = exp(g) / (1 + exp(g));
  if (BUG(sigmoid_table_ends_at_four)) s = 1 / (1 + exp(-fmin(fmax(g, -4.0f), 4.0f)));
  const float r = g * s * u;
  STORE_BF16(y, ID, (BUG(store_truncates) ? chop_bf16(r) : r));
}

KERNEL(causal_attention_half, 192)(OUT(half, y, 192 * 16), ANY_IN(half, q, 192 * 16), ANY_IN(half, k, 192 * 16), ANY_IN(half, v, 192 * 16)) {
  float s[192], acc[16], top = -1e30f, sum = 0;
  int n = ID + 1, first = max(0, ID - 127);
  if (BUG(diagonal_lost_at_block_start) && ID % 64 == 0 && ID > 0) n = ID;
  if (BUG(window_one_wider)) first = max(0, ID - 128);
  FOR(d, 16) acc[d] = 0;
  for (int j = first; j < n; ++j) {
    float t = 0;
    FOR(d, 16) t += LOAD_HALF(q, ID * 16 + d) * LOAD_HALF(k, j * 16 + d);
    s[j] = BUG(scores_in_bf16) ? AS_BF16(t * 0.25f) : t * 0.25f;
    if (!REWRITE(online) && !BUG(lazy_rescale_moves_maximum)) top = fmax(top, s[j]);
  }
  for (int i = first; i < n; ++i) {
    const int j = REWRITE(newest_first) ? n - 1 - (i - first) : i;
    if (s[j] > top) {
      const float f = BUG(lazy_rescale_moves_maximum) && s[j] - top < 0.05f ? 1 : exp(top - s[j]);
      sum *= f;
      FOR(d, 16) acc[d] *= f;
      top = s[j];
    }
    const float p = REWRITE(base_two) ? exp2(s[j] * 1.442695041f - top * 1.442695041f) : exp(s[j] - top);
    sum += p;
    if (BUG(small_weights_skipped) && p < 1e-3f) continue;
    FOR(d, 16) acc[d] += p * LOAD_HALF(v, j * 16 + d);
  }
  FOR(d, 16) STORE_HALF(y, ID * 16 + d, acc[d] / sum);
}

KERNEL(max_pool_3x3, 4096)(OUT(half, y, 4 * 32 * 32), ANY_IN(half, x, 4 * 63 * 63)) {
  const int ch = ID / 1024, r = ID / 32 % 32, c = ID % 32;
  float top = BUG(starts_at_smallest_positive) ? 1.175494e-38f : -65504.0f;
  FOR(n, 9) {
    const int t = REWRITE(column_first) ? n % 3 * 3 + n / 3 : n;
    int rr = 2 * r + t / 3 - 1, cc = 2 * c + t % 3 - 1;
    if (REWRITE(clamped_indexes)) { rr = CLAMP(rr, 0, 62); cc = CLAMP(cc, 0, 62); }
    if (rr < 0 || rr > 62 || cc < 0 || cc > (BUG(right_edge_wraps) && rr < 62 ? 63 : 62)) {
      if (BUG(pads_with_zero)) top = fmax(top, 0.0f);
      continue;
    }
    const float v = LOAD_HALF(x, (ch * 63 + rr) * 63 + cc);
    if (BUG(compares_high_bits_only)) { if (chop_bf16(v) > chop_bf16(top)) top = v; }
    else top = fmax(top, v);
  }
  STORE_HALF(y, ID, top);
}
