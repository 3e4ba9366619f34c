#include "notation.h"

WS_FUNCTION float cut_bf16(float x) { return ws_bits_float(ws_float_bits(x) & 0xffff0000u); }

KERNEL(layer_norm_rows, 64)(OUT(float, y, 64 * 1030), ANY_IN(float, x, 64 * 1030), ANY_IN(float, gain, 1030), ANY_IN(float, shift, 1030)) {
  x += ID * 1030;
  float mean = 0, m2 = 0;
  if (REWRITE(welford) || BUG(welford_squares_old_delta)) {
    FOR(i, 1030) {
      const float d = x[i] - mean;
      mean += d / (i + 1);
      m2 += d * (BUG(welford_squares_old_delta) ? d : x[i] - mean);
    }
  } else if (REWRITE(double_moments)) {
    double s = 0, q = 0;
    FOR(i, 1030) { s += x[i]; q += (double)x[i] * x[i]; }
    mean = (float)(s / 1030);
    m2 = (float)(q - s * s / 1030);
  } else {
    FOR(i, BUG(mean_drops_last) ? 1029 : 1030) mean += x[i];
    mean /= 1030;
    FOR(i, 1030) { const float d = BUG(variance_not_centred) ? x[i] : x[i] - mean; m2 += d * d; }
  }
  const float r = rsqrt(m2 / (BUG(sample_variance) ? 1029 : 1030) + (BUG(epsilon_of_keras) ? 1e-3f : 1e-5f));
  FOR(i, 1030) y[ID * 1030 + i] = REWRITE(one_affine_map) ? fma(x[i], r * gain[i], shift[i] - mean * r * gain[i]) : (x[i] - mean) * r * gain[i] + shift[i];
}

KERNEL(add_rms_norm_bf16, 2048)(OUT(bf16, y, 32 * 900), ANY_IN(bf16, x, 32 * 900), ANY_IN(bf16, skip, 32 * 900), ANY_IN(bf16, gain, 900)) {
  WS_SHARED float part[64];
  const int base = GROUP_ID * 900;
  float s = 0;
  FOR(j, 15) {
    const int i = REWRITE(contiguous_chunks) ? LANE * 15 + j : j * 64 + LANE;
    if (i >= (BUG(statistics_drop_tail) ? 896 : 900)) continue;
    const float v = LOAD_BF16(x, base + i) + LOAD_BF16(skip, base + i);
    s += v * v;
  }
  part[LANE] = s;
  ws_barrier();
  float total = 0;
  FOR(i, 64) {
    total += part[REWRITE(rotated_sum) ? (i + LANE) % 64 : i];
    if (BUG(bf16_total)) total = AS_BF16(total);
  }
  const float r = rsqrt(total / 900 + 1e-6f);
  for (int i = LANE; i < 900; i += 64) {
    const float v = LOAD_BF16(x, base + i) + LOAD_BF16(skip, base + i), g = LOAD_BF16(gain, (BUG(last_gain_clamped) ? min(i, 898) : i));
    const float out = REWRITE(divide_by_root) ? v * g / sqrt(total * (1.0f / 900) + 1e-6f) : v * r * g;
    STORE_BF16(y, base + i, (BUG(truncating_store) ? cut_bf16(out) : out));
  }
}

KERNEL(rotary_half, 8192)(OUT(half, y, 256 * 64), ANY_IN(half, x, 256 * 64), IN(int, position, 256, 0, 512)) {
  const int token = ID / 32, i = ID % 32;
  float f = REWRITE(exp2_frequency) ? exp2(-13.28771238f * i / 32) : pow(10000.0f, -i / 32.0f);
  if (BUG(frequency_table_in_half)) f = AS_HALF(f);
  if (BUG(short_log_base)) f = exp(-9.2f * i / 32);
  if (BUG(lowest_frequency_skipped) && i == 31) f = 0;
  const int p = BUG(position_table_one_short) ? min(position[token], 499) : position[token];
  float c = cos(p * f), s = sin(p * f);
  if (REWRITE(double_angle)) { const double t = p * pow(10000.0, -i / 32.0); c = (float)cos(t); s = (float)sin(t); }
  const float a = LOAD_HALF(x, token * 64 + i), b = LOAD_HALF(x, token * 64 + i + 32);
  STORE_HALF(y, token * 64 + i, (REWRITE(three_products) ? c * (a + b) - b * (c + s) : a * c - b * s));
  STORE_HALF(y, token * 64 + i + 32, (REWRITE(three_products) ? c * (a + b) + a * (s - c) : a * s + b * c));
}

KERNEL(adamw_clipped, 8192)(ANY_INOUT(float, p, 8192), ANY_INOUT(float, m, 8192), INOUT(float, v, 8192, 0, 2), ANY_IN(float, grad, 8192)) {
  const float g = BUG(clips_only_above) ? fmin(grad[ID], 2.5f) : fmin(fmax(grad[ID], -2.5f), 2.5f);
  const float m1 = REWRITE(lerp) ? m[ID] + 0.1f * (g - m[ID]) : 0.9f * m[ID] + 0.1f * g;
  const float gv = BUG(second_moment_unclipped) ? grad[ID] : g;
  const float v1 = REWRITE(lerp) ? v[ID] + 0.001f * (gv * gv - v[ID]) : 0.999f * v[ID] + 0.001f * gv * gv;
  const float c1 = 0.9948462248f, c2 = BUG(correction_one_step_behind) ? 0.0478422140f : 0.0487943718f;
  const float root = sqrt((BUG(stale_second_moment) ? v[ID] : v1) / c2);
  const float update = REWRITE(corrections_hoisted) ? (1e-3f * sqrt(c2) / c1) * m1 / (sqrt(v1) + 1e-8f * sqrt(c2)) : 1e-3f * (m1 / c1) / (root + 1e-8f);
  const float decay = BUG(no_weight_decay) ? 0 : 1e-5f;
  p[ID] = REWRITE(decay_as_factor) ? p[ID] * (1 - decay) - update : p[ID] - decay * p[ID] - update;
  m[ID] = m1;
  v[ID] = v1;
}

KERNEL(smoothed_cross_entropy, 256)(OUT(float, loss, 256), ANY_IN(float, logits, 256 * 2003), IN(int, label, 256, 0, 2003)) {
  logits += ID * 2003;
  float top = -1e30f, total = 0, part[8];
  FOR(i, 8) part[i] = 0;
  FOR(i, 2003) { top = fmax(top, logits[i]); total += BUG(smoothing_skips_label) && i == label[ID] ? 0 : logits[i]; }
  float sum = 0, running = -1e30f;
  FOR(i, BUG(vector_tail_dropped) ? 2000 : 2003) {
    if (REWRITE(online)) { const float next = fmax(running, logits[i]); sum = sum * exp(running - next) + exp(logits[i] - next); running = next; }
    else part[REWRITE(eight_sums) ? i % 8 : 0] += exp(logits[i] - top);
  }
  if (BUG(padding_counts_as_zero_logits)) sum += 45 * exp(-top);
  FOR(i, 8) sum += part[i];
  const float lse = top + (BUG(short_ln2) ? log2(sum) * 0.693f : log(sum));
  loss[ID] = REWRITE(collected) ? lse - 0.9f * logits[label[ID]] - total * (0.1f / 2003) : 0.9f * (lse - logits[label[ID]]) + 0.1f * (lse - total / 2003);
}

KERNEL(kl_divergence_rows, 256)(OUT(float, y, 256), ANY_IN(float, p, 256 * 301), ANY_IN(float, q, 256 * 301)) {
  p += ID * 301;
  q += ID * 301;
  float sp = 0, sq = 0, sum = 0;
  FOR(i, 301) { sp += p[i]; if (i < 300 || !BUG(q_total_drops_last)) sq += q[i]; }
  FOR(j, 301) {
    const int i = REWRITE(backwards) ? 300 - j : j;
    const float a = p[i] / sp + 1e-12f, b = q[i] / sq + (BUG(large_epsilon) ? 1e-6f : 1e-12f);
    if (BUG(small_masses_skipped) && a < 1e-4f) continue;
    float l = REWRITE(difference_of_logs) ? log(a) - log(b) : REWRITE(base_two) ? log2(a / b) * 0.6931471806f : log(a / b);
    if (BUG(logs_kept_in_half)) l = AS_HALF(log(a)) - AS_HALF(log(b));
    sum += a * l;
  }
  y[ID] = sum;
}

KERNEL(binary_logit_loss, 8192)(OUT(float, loss, 8192), OUT(float, grad, 8192), IN(float, x, 8192, -14, 14), IN(float, target, 8192, 0, 1)) {
  const float v = x[ID], t = target[ID], e = exp(-fabs(v));
  float soft = REWRITE(plain_log) ? log(1 + e) : log1p(e);
  if (BUG(linear_above_eight) && fabs(v) > 8) soft = 0;
  if (BUG(series_used_too_far) && e < 0.1f) soft = e - 0.5f * e * e;
  loss[ID] = REWRITE(by_sign) ? soft + (v > 0 ? v * (1 - t) : -v * t) : fmax(v, 0.0f) - v * t + soft;
  float s = REWRITE(through_tanh) ? 0.5f + 0.5f * tanh(0.5f * v) : 1 / (1 + exp(-v));
  if (BUG(probability_clipped)) s = fmin(fmax(s, 1e-4f), 1 - 1e-4f);
  if (BUG(short_log2e)) s = 1 / (1 + exp2(-1.442f * v));
  grad[ID] = s - t;
}
