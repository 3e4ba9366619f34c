#include "notation.h"

WS_FUNCTION float logistic(float x) { return 1 / (1 + exp(-x)); }

KERNEL(linear_leaky_half, 2048)(OUT(half, y, 2048), ANY_IN(half, a, 32 * 515), ANY_IN(half, w, 64 * 515), ANY_IN(half, bias, 64)) {
  const int row = ID / 64, col = ID % 64;
  float part[4] = {0, 0, 0, 0};
  FOR(j, BUG(last_column_drops_tail) && col == 63 ? 512 : 515) {
    const int k = REWRITE(backwards) ? 514 - j : j, p = REWRITE(four_sums) ? j % 4 : 0;
    part[p] += LOAD_HALF(a, row * 515 + k) * LOAD_HALF(w, col * 515 + k);
    if (BUG(half_accumulator)) part[p] = AS_HALF(part[p]);
  }
  const float b = LOAD_HALF(bias, BUG(bias_clamped_early) ? min(col, 62) : col);
  float s = (part[0] + part[1]) + (part[2] + part[3]);
  if (!BUG(bias_after_activation)) s += b;
  s = REWRITE(leak_by_maximum) ? fmax(s, 0.01f * s) : s > 0 ? s : BUG(no_leak) ? 0 : 0.01f * s;
  STORE_HALF(y, ID, BUG(bias_after_activation) ? s + b : s);
}

KERNEL(depthwise_hardswish, 4096)(OUT(float, y, 4096), ANY_IN(float, x, 4 * 63 * 63), ANY_IN(float, w, 4 * 9)) {
  const int c = ID / 1024, r = ID / 32 % 32, q = ID % 32;
  float s = 0;
  FOR(t, 9) {
    const int u = REWRITE(columns_first) ? t % 3 : t / 3, v = REWRITE(columns_first) ? t / 3 : t % 3;
    const int i = 2 * r + u - 1, j = 2 * q + v - 1;
    if (i < 0 || j < 0 || i >= (BUG(bottom_runs_into_next_channel) && c < 3 ? 64 : 63) || j >= 63) continue;
    if (BUG(first_element_taken_for_padding) && i * 63 + j <= 0) continue;
    const float p = x[(c * 63 + i) * 63 + j], k = w[c * 9 + u * 3 + v];
    s = REWRITE(fused) ? fma(p, k, s) : s + p * k;
  }
  float gate = fmin(fmax(s + 3, 0.f), BUG(no_upper_clamp) ? 1e30f : 6.f);
  gate = BUG(short_sixth) ? gate * 0.1667f : REWRITE(reciprocal) ? gate * (1.f / 6) : gate / 6;
  y[ID] = REWRITE(by_cases) ? (s <= -3 ? 0 : s >= 3 ? s : fma(s, s, 3 * s) / 6) : s * gate;
}

KERNEL(window_attention, 256)(OUT(half, y, 256 * 16), ANY_IN(half, q, 256 * 16), ANY_IN(half, k, 256 * 16), ANY_IN(half, v, 256 * 16)) {
  float score[98], acc[16], top = BUG(padding_joins_softmax) && ID < 95 ? 0.f : -1e30f;
  float sum = BUG(padding_joins_softmax) && ID < 95 ? 1.f : 0.f;
  const int first = max(0, ID - (BUG(window_one_too_long) ? 96 : 95));
  const int last = BUG(sees_future_at_tile_edge) && ID % 64 == 63 ? min(ID + 1, 255) : ID, n = last - first + 1;
  FOR(d, 16) acc[d] = 0;
  FOR(j, n) {
    float s = 0;
    FOR(d, 16) s += LOAD_HALF(q, ID * 16 + d) * LOAD_HALF(k, (first + j) * 16 + d);
    score[j] = BUG(scores_in_bf16) ? AS_BF16(s * 0.25f) : s * 0.25f;
  }
  const bool online = REWRITE(online) || BUG(last_channel_not_rescaled);
  if (!online) {
    FOR(j, n) top = fmax(top, score[j]);
    if (sum > 0) sum = exp(-top);
  }
  FOR(t, n) {
    const int j = REWRITE(newest_first) ? n - 1 - t : t;
    if (online && score[j] > top) {
      const float f = exp(top - score[j]);
      sum *= f;
      FOR(d, BUG(last_channel_not_rescaled) ? 15 : 16) acc[d] *= f;
      top = score[j];
    }
    const float e = REWRITE(base_two) ? exp2((score[j] - top) * 1.442695041f) : exp(score[j] - top);
    sum += e;
    FOR(d, 16) acc[d] += e * LOAD_HALF(v, (first + j) * 16 + d);
  }
  FOR(d, 16) STORE_HALF(y, ID * 16 + d, acc[d] / sum);
}

KERNEL(residual_rms_bf16, 64)(OUT(bf16, y, 64 * 520), ANY_IN(bf16, x, 64 * 520), ANY_IN(bf16, skip, 64 * 520), ANY_IN(bf16, gain, 520)) {
  float part[8], sum = 0;
  FOR(p, 8) part[p] = 0;
  FOR(i, BUG(last_square_dropped) ? 519 : 520) {
    const float h = LOAD_BF16(x, ID * 520 + i) + LOAD_BF16(skip, ID * 520 + i);
    const int p = REWRITE(eight_sums) || BUG(partial_sums_in_bf16) ? i % 8 : 0;
    part[p] += h * h;
    if (BUG(partial_sums_in_bf16)) part[p] = AS_BF16(part[p]);
  }
  FOR(p, 8) sum += part[p];
  const float m = sum / (BUG(divides_by_512) ? 512 : 520) + 1e-6f;
  FOR(i, 520) {
    const float h = LOAD_BF16(x, ID * 520 + i) + LOAD_BF16(skip, ID * 520 + i), g = LOAD_BF16(gain, i);
    const float r = REWRITE(inverse_root) ? h * rsqrt(m) * (1 + g) : REWRITE(gain_distributed) ? fma(h, g, h) / sqrt(m) : h / sqrt(m) * (1 + g);
    if (BUG(truncated_store)) y[ID * 520 + i] = ws_float_bits(r) >> 16;
    else STORE_BF16(y, ID * 520 + i, r);
  }
}

KERNEL(group_norm_silu, 64)(OUT(float, y, 64 * 1200), ANY_IN(float, x, 64 * 1200), IN(float, gain, 4, 0.5, 1.5), IN(float, shift, 4, -0.5, 0.5)) {
  x += ID * 1200;
  float mean = 0, m2 = 0;
  if (REWRITE(welford)) FOR(i, 1200) {
    const float d = x[i] - mean;
    mean += d / (i + 1);
    m2 += d * (x[i] - mean);
  } else if (REWRITE(double_moments)) {
    double s = 0, ss = 0;
    FOR(i, 1200) { s += x[i]; ss += (double)x[i] * x[i]; }
    mean = s / 1200;
    m2 = ss - s * s / 1200;
  } else {
    FOR(i, BUG(mean_drops_last) ? 1199 : 1200) mean += x[i];
    mean /= 1200;
    const float centre = BUG(variance_not_centred) ? 0 : mean;
    FOR(i, 1200) m2 += (x[i] - centre) * (x[i] - centre);
  }
  const float inv = rsqrt(m2 / (BUG(sample_variance) ? 1199 : 1200) + (BUG(keras_epsilon) ? 1e-3f : 1e-5f));
  FOR(i, 1200) {
    const int c = BUG(channel_switches_late) ? max(i - 1, 0) / 300 : i / 300;
    const float a = inv * gain[c], h = REWRITE(folded_affine) ? fma(x[i], a, shift[c] - mean * a) : (x[i] - mean) * inv * gain[c] + shift[c];
    y[ID * 1200 + i] = h * logistic(h);
  }
}

KERNEL(geglu_half, 8192)(OUT(half, y, 8192), ANY_IN(half, gate, 8192), ANY_IN(half, up, 8192)) {
  float g = LOAD_HALF(gate, ID);
  const float u = LOAD_HALF(up, BUG(last_element_stale) && ID == 8191 ? ID - 2 : ID);
  const float c = BUG(cubic_digit_lost) ? 0.04715f : 0.044715f;
  const float z = REWRITE(horner) ? g * fma(g * g, 0.0356774081f, 0.7978845608f) : 0.7978845608f * (g + c * g * g * g);
  float a = REWRITE(as_logistic) ? g * logistic(2 * z) : 0.5f * g * (1 + tanh(z));
  if (REWRITE(distributed)) a = fma(0.5f * g, tanh(z), 0.5f * g);
  if (BUG(quick_gelu)) a = g * logistic(1.702f * g);
  if (BUG(cut_off_too_early) && g < -2.75f) a = 0;
  STORE_HALF(y, ID, a * u);
}

KERNEL(pool_ceil_mode, 4096)(OUT(half, y, 4096), OUT(int, where, 4096), ANY_IN(half, x, 4 * 64 * 64)) {
  const int c = ID / 1024, r = ID / 32 % 32, q = ID % 32;
  float top = BUG(starts_at_zero) ? 0.f : -1e30f;
  int at = 2 * r * 64 + 2 * q;
  FOR(t, 9) {
    const int u = REWRITE(backwards) ? 8 - t : t;
    int i = 2 * r + u / 3, j = 2 * q + u % 3;
    if (REWRITE(clamped_indexes)) { i = min(i, 63); j = min(j, 63); }
    if (i > 63 || (j > 63 && !(BUG(right_edge_wraps) && i < 63))) continue;
    if (BUG(corner_skipped) && i * 64 + j >= 4095) continue;
    const float p = LOAD_HALF(x, c * 4096 + i * 64 + j);
    const bool better = BUG(compared_in_bf16) ? AS_BF16(p) > AS_BF16(top) : REWRITE(backwards) ? p >= top : p > top;
    if (better) { top = p; at = i * 64 + j; }
  }
  STORE_HALF(y, ID, top);
  where[ID] = at;
}

KERNEL(gru_cell, 1024)(OUT(float, next, 1024), ANY_IN(float, gates, 3 * 1024), IN(float, h, 1024, -1, 1), IN(float, u, 3 * 64 * 64, -0.125, 0.125), IN(float, bias, 64, -0.02, 0.02)) {
  float s[3];
  FOR(g, 3) {
    s[g] = 0;
    FOR(t, BUG(reset_gate_drops_last) && g == 0 ? 63 : 64) {
      const int j = REWRITE(staggered) ? (t + LANE) % 64 : t;
      const float p = h[GROUP_ID * 64 + j];
      s[g] += u[(g * 64 + LANE) * 64 + j] * (BUG(state_in_bf16) ? AS_BF16(p) : p);
    }
  }
  const float r = logistic(gates[ID] + s[0]), zi = gates[1024 + ID] + s[1];
  const float z = REWRITE(logistic_by_tanh) ? 0.5f + 0.5f * tanh(0.5f * zi) : logistic(zi);
  float a = gates[2048 + ID] + (BUG(bias_outside_reset) ? r * s[2] + bias[LANE] : r * (s[2] + bias[LANE]));
  if (BUG(tanh_argument_clamped)) a = fmin(fmax(a, -3.f), 3.f);
  const float n = REWRITE(tanh_by_exp) ? 1 - 2 / (exp(2 * a) + 1) : tanh(a);
  next[ID] = REWRITE(lerp) ? fma(z, h[ID] - n, n) : (1 - z) * n + z * h[ID];
}
