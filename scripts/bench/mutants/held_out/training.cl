#include "notation.h"

KERNEL(smoothed_cross_entropy, 256)(OUT(float, loss, 256), ANY_IN(float, x, 256 * 777), IN(int, label, 256, 0, 777)) {
  x += ID * 777;
  float top = -1e30f, sum = 0, total = 0;
  FOR(i, 777) {
    const float next = fmax(top, x[i]);
    if (REWRITE(online)) sum = sum * exp(top - next) + exp(x[i] - next);
    top = next;
    if (!(BUG(smoothing_skips_label) && i == label[ID])) total += x[i];
  }
  if (!REWRITE(online)) FOR(i, BUG(sum_drops_last) ? 776 : 777) {
    const float e = REWRITE(base_two) ? exp2((x[i] - top) * 1.442695041f) : exp(x[i] - top);
    sum += e;
  }
  if (BUG(padding_counts)) sum += 7 * exp(-top);
  const float lse = top + (BUG(short_ln2) ? log2(sum) * 0.693f : log(sum)), hit = x[label[ID]];
  loss[ID] = REWRITE(collected) ? lse - 0.9f * hit - total * (0.1f / 777) : 0.9f * (lse - hit) + 0.1f * (lse - total / 777);
}

KERNEL(adamw_step, 8192)(ANY_INOUT(float, p, 8192), INOUT(float, m, 8192, -0.5, 0.5), INOUT(float, v, 8192, 0.001, 1), ANY_IN(float, grad, 8192)) {
  const float g = fmin(BUG(clips_only_above) ? grad[ID] : fmax(grad[ID], -2.5f), 2.5f), old = v[ID];
  const float m1 = REWRITE(lerp) ? m[ID] + 0.1f * (g - m[ID]) : 0.9f * m[ID] + 0.1f * g, v1 = 0.999f * old + 0.001f * g * g;
  const float t = BUG(step_off_by_one) ? 199.f : 200.f, c1 = 1 - pow(0.9f, t), c2 = 1 - pow(0.999f, t);
  const float used = BUG(stale_second_moment) ? old : v1;
  float d = m1 / c1 / (sqrt(used / c2) + 1e-8f);
  if (REWRITE(hoisted_corrections)) d = sqrt(c2) / c1 * m1 / (sqrt(v1) + 1e-8f * sqrt(c2));
  if (BUG(decay_after_update)) p[ID] = (p[ID] - 0.01f * d) * 0.999f;
  else if (REWRITE(decay_in_update)) p[ID] -= 0.01f * (d + 0.1f * p[ID]);
  else p[ID] = p[ID] * 0.999f - 0.01f * d;
  m[ID] = BUG(moment_kept_in_bf16) ? AS_BF16(m1) : m1;
  v[ID] = v1;
}

KERNEL(block_quantise, 512)(OUT(int8, q, 512 * 32), OUT(float, scale, 512), ANY_IN(float, x, 512 * 32)) {
  x += ID * 32;
  float top = 0, low = 0;
  FOR(i, BUG(maximum_misses_last) ? 31 : 32) {
    top = fmax(top, REWRITE(both_ends) || (BUG(first_without_abs) && i == 0) ? x[i] : fabs(x[i]));
    low = fmin(low, x[i]);
  }
  if (REWRITE(both_ends)) top = fmax(top, -low);
  top = fmax(top, 1e-12f);
  const float s = top / 127;
  scale[ID] = s;
  FOR(i, 32) {
    const float f = REWRITE(reciprocal) ? x[i] * (127 / top) : BUG(scaled_in_half) ? AS_HALF(x[i] / s) : x[i] / s;
    const int n = BUG(adds_half_and_casts) ? (int)(f + 0.5f) : (int)rint(f);
    q[ID * 32 + i] = CLAMP(n, -127, BUG(upper_limit_exclusive) ? 126 : 127);
  }
}

KERNEL(int4_product, 256)(OUT(float, y, 256), IN(uchar, w, 256 * 512, 0, 256), IN(half, scale, 256 * 16, 0.01, 0.02), IN(uchar, zero, 256 * 16, 6, 10), ANY_IN(half, x, 1024)) {
  float sum = 0;
  FOR(b, 16) {
    const int g = REWRITE(blocks_backwards) ? 15 - b : b;
    float s = LOAD_HALF(scale, ID * 16 + g), inner = 0, plain = 0;
    if (BUG(scale_in_bf16)) s = AS_BF16(s);
    const int z = zero[ID * 16 + (BUG(last_zero_point_stale) ? min(g, 14) : g)];
    FOR(i, 64) {
      const int k = g * 64 + i, n = w[ID * 512 + k / 2] >> (k % 2 * 4) & 15;
      const float a = LOAD_HALF(x, k);
      const float used = BUG(scale_switches_late) && i == 0 && g > 0 ? LOAD_HALF(scale, ID * 16 + g - 1) : s;
      inner += n * a;
      plain += a;
      if (!REWRITE(zero_point_hoisted)) sum += (BUG(difference_clipped_to_int4) ? CLAMP(n - z, -8, 7) : n - z) * used * a;
    }
    if (REWRITE(zero_point_hoisted)) sum += s * (inner - z * plain);
  }
  y[ID] = sum;
}

KERNEL(jensen_shannon, 256)(OUT(float, y, 256), ANY_IN(float, p, 256 * 301), ANY_IN(float, q, 256 * 301)) {
  p += ID * 301;
  q += ID * 301;
  float sp = 0, sq = 0, sum = 0;
  double wide = 0;
  FOR(i, 301) { sp += p[i]; if (!(BUG(second_total_drops_last) && i == 300)) sq += q[i]; }
  FOR(i, BUG(pairs_drop_tail) ? 300 : 301) {
    const float a = p[i] / sp, b = q[i] / sq, m = 0.5f * (a + b), e = BUG(large_epsilon) ? 1e-6f : 1e-20f;
    float t = a * log(a / (m + e) + 1e-20f) + b * log(b / (m + e) + 1e-20f);
    if (REWRITE(base_two)) t = 0.6931471806f * (a * log2(a / (m + e) + 1e-20f) + b * log2(b / (m + e) + 1e-20f));
    if (REWRITE(logs_apart)) t = a * (log(a + e) - log(m + e)) + b * (log(b + e) - log(m + e));
    if (BUG(rare_classes_skipped) && fmin(a, b) < 1e-5f) continue;
    sum += t;
    wide += t;
  }
  y[ID] = 0.5f * (REWRITE(double_sum) ? (float)wide : sum);
}

KERNEL(selective_scan_bf16, 128)(OUT(bf16, y, 128 * 200), ANY_IN(bf16, x, 128 * 200), IN(float, dt, 128 * 200, -5, -1), IN(float, rate, 128, 0.1, 1)) {
  float h = 0, carried = 0, product = 1;
  FOR(t, 200) {
    const int i = t * 128 + ID;
    const float d = BUG(softplus_as_exp) && dt[i] < -3 ? exp(dt[i]) : REWRITE(plain_log) ? log(1 + exp(dt[i])) : log1p(exp(dt[i]));
    const float a = BUG(linearised_decay) ? 1 - d * rate[ID] : REWRITE(base_two) ? exp2(d * (-1.442695041f * rate[ID])) : exp(-d * rate[ID]);
    if (REWRITE(chunked) && t % 32 == 0) { carried = h + product * carried; h = 0; product = 1; }
    h = (BUG(chunk_start_skips_decay) && t % 64 == 0 ? h : a * h) + d * LOAD_BF16(x, i);
    product *= a;
    if (BUG(state_in_bf16)) h = AS_BF16(h);
    STORE_BF16(y, i, h + product * carried);
  }
}
