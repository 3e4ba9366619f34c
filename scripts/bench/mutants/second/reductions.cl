#include "notation.h"

KERNEL(long_dot, 1024)(FOLDED(float, y, 16, sum), IN(float, a, 200003, 0, 1), IN(float, b, 200003, 0, 1)) {
  WS_SHARED float part[64];
  float s = 0, lost = 0;
  FOR(j, 196) {
    const int i = REWRITE(contiguous_chunks) ? ID * 196 + j : j * 1024 + ID;
    if (i >= (BUG(whole_groups_only) ? 199936 : BUG(whole_vectors_only) ? 200000 : 200003)) continue;
    const float p = BUG(products_chopped) ? COARSE(a[i] * b[i]) : a[i] * b[i];
    if (REWRITE(kahan)) { const float u = p - lost, t = s + u; lost = (t - s) - u; s = t; }
    else s += p;
    if (BUG(half_accumulator)) s = AS_HALF(s);
  }
  part[LANE] = s;
  ws_barrier();
  for (int w = 32; w > 0; w /= 2) {
    if (LANE < w && !REWRITE(serial_finish)) part[LANE] += part[LANE + w];
    ws_barrier();
  }
  if (LANE == 0) {
    float t = part[0];
    if (REWRITE(serial_finish)) FOR(i, 63) t += part[i + 1];
    y[GROUP_ID] = t;
  }
}

KERNEL(row_cumsum, 1024)(OUT(float, y, 16 * 1000), ANY_IN(float, x, 16 * 1000)) {
  WS_SHARED float t[64];
  float carry = 0;
  FOR(b, 16) {
    const int i = b * 64 + LANE;
    const float own = i < (BUG(last_input_masked) ? 999 : 1000) ? x[GROUP_ID * 1000 + i] : 0;
    t[LANE] = own;
    ws_barrier();
    for (int d = 1; d < 64; d *= 2) {
      float add = 0;
      if (REWRITE(sklansky)) { if (LANE & d) add = t[(LANE & ~(d - 1)) - 1]; }
      else if (LANE >= d && !(BUG(last_step_strict) && d == 32 && LANE == 32)) add = t[LANE - d];
      ws_barrier();
      t[LANE] += add;
      ws_barrier();
    }
    float out = carry + t[LANE];
    if (REWRITE(exclusive_plus_own)) out = (carry + (LANE ? t[LANE - 1] : 0)) + own;
    if (REWRITE(serial) && i < 1000) { out = 0; FOR(j, i + 1) out += x[GROUP_ID * 1000 + j]; }
    if (i < 1000) y[GROUP_ID * 1000 + i] = out;
    carry += BUG(block_totals_in_half) ? AS_HALF(t[63]) : t[BUG(last_carry_exclusive) && b == 14 ? 62 : 63];
    ws_barrier();
  }
}

KERNEL(row_extremes, 4096)(OUT(float, peak, 64), OUT(float, l1, 64), ANY_IN(float, x, 64 * 2050)) {
  WS_SHARED float tops[64];
  WS_SHARED float sums[64];
  x += GROUP_ID * 2050;
  float top = 0, low = 0, sum = 0;
  FOR(j, 33) {
    const int i = REWRITE(chunks) ? LANE * 33 + j : j * 64 + LANE;
    if (i >= 2050) continue;
    if (REWRITE(max_and_min)) { top = fmax(top, x[i]); low = fmin(low, x[i]); }
    else top = fmax(top, BUG(peak_without_abs) ? x[i] : fabs(x[i]));
    sum += BUG(tail_without_abs) && i >= 2048 ? x[i] : fabs(x[i]);
  }
  tops[LANE] = BUG(partial_peaks_in_half) ? AS_HALF(top) : fmax(top, -low);
  sums[LANE] = sum;
  ws_barrier();
  if (LANE == 0) {
    top = sum = 0;
    FOR(i, BUG(peak_skips_last_lanes) ? 60 : 64) top = fmax(top, tops[i]);
    FOR(i, 64) sum += sums[REWRITE(finish_backwards) ? 63 - i : i];
    peak[GROUP_ID] = top;
    l1[GROUP_ID] = sum;
  }
}

KERNEL(value_histogram, 1024)(ZEROED(int, counts, 64), IN(float, x, 50001, -4.1, 4.1)) {
  WS_SHARED int bins[64];
  bins[LANE] = 0;
  ws_barrier();
  FOR(j, 49) {
    const int i = REWRITE(chunks) ? ID * 49 + j : j * 1024 + ID;
    if (i >= (BUG(odd_element_dropped) ? 50000 : 50001)) continue;
    const float v = BUG(values_staged_in_half) ? AS_HALF(x[i]) : x[i];
    int b = BUG(cast_for_floor) ? (int)(v * 8 + 32) : (int)floor(v * 8) + 32;
    if (BUG(top_bin_inclusive) && b == 64) b = 63;
    if (b < 0 || b > 63) continue;
    if (REWRITE(global_atomics)) ws_atomic_add(&counts[b], 1);
    else ws_atomic_add(&bins[b], 1);
  }
  ws_barrier();
  ws_atomic_add(&counts[LANE], bins[LANE]);
}

KERNEL(correlation_double, 128)(OUT(double, r, 128), ANY_IN(double, a, 128 * 777), ANY_IN(double, b, 128 * 777)) {
  a += ID * 777;
  b += ID * 777;
  double ma = 0, mb = 0, ab = 0, aa = 0, bb = 0;
  if (REWRITE(welford)) {
    FOR(i, 777) {
      const double p = a[i] - ma, q = b[i] - mb;
      ma += p / (i + 1);
      mb += q / (i + 1);
      ab += p * (b[i] - mb); aa += p * (a[i] - ma); bb += q * (b[i] - mb);
    }
  } else {
    FOR(i, BUG(means_drop_last) ? 776 : 777) { ma += a[i]; mb += b[i]; }
    ma /= 777;
    mb /= 777;
    FOR(j, 777) {
      const int i = REWRITE(strided) ? j % 7 * 111 + j / 7 : j;
      const double p = a[i] - ma, q = b[i] - mb;
      ab += p * q; aa += p * p; bb += q * q;
      if (BUG(float_accumulator)) ab = (float)ab;
    }
  }
  r[ID] = REWRITE(two_rsqrts) ? ab * rsqrt(aa) * rsqrt(bb) : BUG(float_root) ? ab / sqrt((float)(aa * bb)) : ab / (sqrt(aa * bb) + (BUG(stray_epsilon) ? 1e-5 : 0));
}

KERNEL(embedding_bag_mean, 4096)(OUT(half, y, 128 * 32), ANY_IN(half, table, 500 * 32), IN(int, index, 128 * 100, 0, 500), IN(int, size, 128, 0, 101)) {
  const int bag = ID / 32, d = ID % 32, n = BUG(staging_holds_96) ? min(size[bag], 96) : size[bag];
  float sum = 0;
  int used = 0, previous = -1;
  FOR(j, n) {
    const int k = index[bag * 100 + (REWRITE(backwards) ? n - 1 - j : j)];
    const bool repeat = k == previous;
    previous = k;
    if (k == 0) { if (BUG(padding_counted)) ++used; continue; }
    ++used;
    if (BUG(repeated_row_skipped) && repeat) continue;
    const float v = LOAD_HALF(table, k * 32 + d);
    sum += REWRITE(running_mean) ? (v - sum) / used : v;
    if (BUG(half_accumulator)) sum = AS_HALF(sum);
  }
  STORE_HALF(y, ID, (REWRITE(running_mean) ? sum : REWRITE(reciprocal) ? sum * (1.0f / max(used, 1)) : sum / max(used, 1)));
}
