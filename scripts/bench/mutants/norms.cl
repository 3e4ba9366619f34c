#include "notation.h"

KERNEL(softmax, 128)(OUT(float, y, 128 * 1000), IN(float, x, 128 * 1000, -8, 8)) {
  x += ID * 1000;
  float top = -1e30f, sum = 0;
  FOR(i, BUG(maximum_reads_on) ? 1001 : 1000) {
    const float next = fmax(top, x[i]);
    if (REWRITE(online)) sum = sum * exp(top - next) + exp(x[i] - next);
    if (BUG(online_without_rescaling)) sum += exp(x[i] - next);
    top = next;
  }
  if (!REWRITE(online) && !BUG(online_without_rescaling)) FOR(i, BUG(sum_drops_last) ? 999 : 1000) sum += exp(x[i] - top);
  FOR(i, 1000) {
    const float e = REWRITE(base_two) ? exp2((x[i] - top) * 1.442695041f) : exp(x[i] - top);
    y[ID * 1000 + i] = BUG(small_values_flushed) && e < 1e-6f ? 0 : e / (sum + (BUG(large_epsilon) ? 0.05f : 0));
  }
}

KERNEL(softmax_half, 128)(OUT(half, y, 128 * 128), IN(half, x, 128 * 128, -4, 4)) {
  float sum = 0;
  const float shift = REWRITE(shifted) ? 4 : 0, scale = BUG(temperature) ? 1.02f : 1;
  FOR(i, BUG(sum_drops_vector) ? 120 : 128) sum += exp(scale * LOAD_HALF(x, ID * 128 + i) - shift);
  FOR(i, BUG(last_unwritten) ? 127 : 128) {
    const float e = exp(scale * LOAD_HALF(x, ID * 128 + (BUG(pairs_swapped) ? i ^ 1 : i)) - shift);
    STORE_HALF(y, ID * 128 + i, BUG(small_values_flushed) && e < 0.03f ? 0 : REWRITE(reciprocal) ? e * (1 / sum) : e / sum);
  }
}

KERNEL(cross_entropy, 512)(OUT(float, loss, 512), IN(float, x, 512 * 200, -5, 5), IN(int, label, 512, 0, 200)) {
  x += ID * 200;
  float top = 0, sum = 0;
  if (!REWRITE(no_shift)) FOR(i, 200) top = fmax(top, x[i]);
  for (int i = BUG(skips_first) ? 1 : 0; i < 200; ++i) sum += exp(x[i] - top);
  const float own = x[BUG(label_clamped) ? min(label[ID], 190) : label[ID]] - (BUG(shift_forgotten) ? 0 : top);
  const float log_sum = BUG(short_constant) ? log2(sum) * 0.693f : log(sum);
  loss[ID] = REWRITE(through_probability) ? -log(exp(own) / sum) : BUG(clipped) ? fmin(log_sum - own, 12.0f) : log_sum - own;
}

KERNEL(masked_scores, 4096)(OUT(float, s, 4096), IN(float, q, 64 * 64, -1, 1), IN(float, k, 64 * 64, -1, 1)) {
  const int row = ID / 64, column = ID % 64;
  const float scale = BUG(wrong_scale) ? 0.126f : 0.125f;
  float sum = 0;
  FOR(step, BUG(drops_last_term) ? 63 : 64) {
    const int d = REWRITE(backwards) ? 63 - step : step;
    sum += (REWRITE(divided_first) ? q[row * 64 + d] / 3 : q[row * 64 + d]) * (BUG(coarse_keys) ? COARSE(k[column * 64 + d]) : k[column * 64 + d]);
  }
  const bool is_masked = BUG(diagonal_masked) ? column >= row : column > row + (BUG(sees_one_ahead) ? 1 : 0);
  s[ID] = sum * (REWRITE(divided_first) ? 3 * scale : scale) + (is_masked ? -1000.0f - column : 0);
}

KERNEL(attention, 2048)(OUT(float, o, 2048), IN(float, q, 2048, -1, 1), IN(float, k, 2048, -1, 1), IN(float, v, 2048, -1, 1)) {
  const int row = ID / 32, own = ID % 32;
  float top = REWRITE(no_shift) ? 0 : -1e30f, sum = 0, value = 0;
  FOR(step, BUG(not_causal) ? 64 : BUG(window_too_short) ? min(row + 1, 62) : row + 1) {
    const int j = REWRITE(backwards) ? row - step : step;
    float score = 0;
    FOR(d, 32) score += q[row * 32 + d] * k[j * 32 + d];
    score *= BUG(short_scale) ? 0.177f : rsqrt(32.0f);
    const float next = REWRITE(no_shift) ? 0 : fmax(top, score), fade = exp(top - next), weight = exp(score - next);
    sum = sum * fade + (BUG(weights_through_half) ? AS_HALF(weight) : weight);
    value = value * (BUG(output_not_rescaled) ? 1 : fade) + weight * v[j * 32 + own];
    top = next;
  }
  o[ID] = value / sum;
}

KERNEL(layer_norm, 128)(OUT(float, y, 128 * 768), IN(float, x, 128 * 768, -1, 3), IN(float, gain, 768, 0.5, 1.5),
                        IN(float, bias, 768, -0.1, 0.1)) {
  x += ID * 768;
  float mean = 0, spread = 0;
  if (REWRITE(welford)) {
    FOR(i, 768) {
      const float change = x[i] - mean;
      mean += change / (i + 1);
      spread += change * (x[i] - mean);
    }
  } else {
    FOR(i, BUG(mean_drops_last) ? 767 : 768) mean += x[i];
    mean /= 768;
    FOR(i, 768) spread += REWRITE(mean_of_squares) ? x[i] * x[i] - mean * mean : (x[i] - mean) * (x[i] - mean);
  }
  const float scale = rsqrt(spread / (BUG(sample_variance) ? 767 : 768) + (BUG(large_epsilon) ? 1e-3f : 1e-5f));
  FOR(i, 768) {
    const float plain = (x[i] - mean) * scale;
    y[ID * 768 + i] = BUG(bias_before_gain) ? (plain + bias[i]) * gain[i] : plain * gain[BUG(last_gain_repeats) ? min(i, 766) : i] + bias[i];
  }
}

KERNEL(rms_norm_half, 128)(OUT(half, y, 128 * 512), IN(half, x, 128 * 512, -2, 2), IN(half, gain, 512, 0.5, 1.5)) {
  float sum = 0;
  FOR(step, BUG(drops_tile) ? 480 : 512) {
    const float own = LOAD_HALF(x, (BUG(neighbours_norm) ? ID ^ 1 : ID) * 512 + (REWRITE(backwards) ? 511 - step : step));
    sum += own * own;
  }
  const float scale = rsqrt(sum / 512 + (BUG(large_epsilon) ? 0.05f : 1e-6f));
  FOR(i, 512) {
    const float plain = LOAD_HALF(x, ID * 512 + i) * scale;
    const float weight = BUG(last_gain_missing) && i == 511 ? 1 : LOAD_HALF(gain, BUG(gain_wraps) ? i % 256 : i);
    STORE_HALF(y, ID * 512 + i, (REWRITE(rounded_before_gain) ? AS_HALF(plain) : plain) * weight);
  }
}

KERNEL(gelu, 65536)(OUT(float, y, 65536), IN(float, x, 65536, -8, 8)) {
  const float v = x[ID], root = BUG(short_constant) ? 0.798f : 0.7978845608f, cubic = BUG(typo) ? 0.044175f : 0.044715f;
  const float u = REWRITE(horner) ? v * (root + root * cubic * v * v) : root * (v + cubic * v * v * v);
  const float gate = REWRITE(as_sigmoid) ? 1 / (1 + exp(-2 * u)) : BUG(error_function) ? 0.5f + 0.5f * erf(v * 0.70710678f) : 0.5f * (1 + tanh(u));
  y[ID] = BUG(tail_cut) && v < -3.5f ? 0 : BUG(saturates_early) && v > 3.5f ? v : v * gate;
}

KERNEL(adam, 65536)(INOUT(float, w, 65536, -1, 1), INOUT(float, m, 65536, -0.1, 0.1), INOUT(float, v, 65536, 0.001, 0.01),
                    IN(float, g, 65536, -0.1, 0.1)) {
  const float first = REWRITE(as_blend) ? m[ID] + 0.1f * (g[ID] - m[ID]) : 0.9f * m[ID] + 0.1f * g[ID];
  const float second = 0.999f * v[ID] + (BUG(wrong_beta) ? 0.01f : 0.001f) * g[ID] * g[ID];
  const float step = (BUG(stale_moment) ? m[ID] : first) / (BUG(no_bias_correction) ? 1 : 0.9f);
  const float decayed = BUG(no_weight_decay) ? w[ID] : w[ID] - 1e-5f * w[ID];
  w[ID] = decayed - (REWRITE(reciprocal_root) ? 1e-3f * step * rsqrt(second) : 1e-3f * step / sqrt(second));
  m[ID] = first;
  if (!BUG(moment_not_stored)) v[ID] = second;
}
