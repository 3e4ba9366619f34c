#include "notation.h"

WS_FUNCTION uint turn_left(uint x, int n) { return x << n | x >> (32 - n); }

KERNEL(segmented_scan, 2048)(OUT(int, y, 2048), IN(int, x, 2048, -1000, 1000), IN(int, mark, 2048, 0, 12)) {
  WS_SHARED int sums[64];
  WS_SHARED int heads[64];
  int s = BUG(last_value_not_loaded) && ID == 2047 ? 0 : x[ID], head = mark[ID] == 0 && !(BUG(last_head_ignored) && LANE == 63);
  FOR(pass, BUG(last_pass_missing) ? 5 : 6) {
    const int d = 1 << pass;
    sums[LANE] = s;
    heads[LANE] = head;
    ws_barrier();
    if (BUG(first_lane_skipped_in_last_round) && d == 32 ? LANE > d : LANE >= d) {
      if (REWRITE(masked)) s += sums[LANE - d] & (head - 1);
      else if (!head) s += sums[LANE - d];
      head |= heads[LANE - d];
    }
    ws_barrier();
  }
  if (REWRITE(serial)) {
    s = 0;
    for (int i = LANE; i >= 0; --i) { s += x[GROUP_ID * 64 + i]; if (mark[GROUP_ID * 64 + i] == 0) break; }
  }
  y[ID] = s;
}

KERNEL(murmur_buckets, 1024)(OUT(int, bucket, 1024), ANY_IN(uchar, text, 1024 * 24), IN(int, size, 1024, 1, 24)) {
  text += ID * 24;
  const int n = size[ID];
  uint h = 42;
  FOR(b, n / 4) {
    uint k = 0;
    if (REWRITE(bytes_by_horner)) FOR(i, 4) k = k * 256 + text[b * 4 + 3 - i];
    else FOR(i, 4) k |= (uint)text[b * 4 + i] << 8 * i;
    h = turn_left(h ^ turn_left(k * 0xcc9e2d51u, 15) * 0x1b873593u, 13);
    h = (REWRITE(shift_and_add) ? (h << 2) + h : h * 5) + 0xe6546b64u;
  }
  uint k = 0;
  FOR(i, BUG(third_tail_byte_dropped) ? min(n % 4, 2) : n % 4) k ^= (BUG(tail_sign_extended) ? (uint)(int)(int8)text[n / 4 * 4 + i] : (uint)text[n / 4 * 4 + i]) << 8 * i;
  h ^= turn_left(k * 0xcc9e2d51u, 15) * 0x1b873593u ^ n;
  h = (h ^ h >> 16) * 0x85ebca6bu;
  h = (h ^ h >> 13) * 0xc2b2ae35u;
  if (!BUG(final_mix_missing)) h ^= h >> 16;
  bucket[ID] = BUG(range_one_short) ? (int)((ulong)h * 1000002 >> 32) : (int)((ulong)h * 1000003 >> 32);
}

KERNEL(requantised_product, 2048)(OUT(int8, y, 2048), ANY_IN(int8, a, 32 * 130), ANY_IN(int8, w, 64 * 130), IN(int, bias, 64, -2000, 2000)) {
  int s = bias[LANE], weights = 0;
  FOR(p, 65) {
    int pair = 0;
    FOR(e, 2) {
      const int k = REWRITE(far_pairs) ? p + 65 * e : 2 * p + e;
      const int shifted = a[GROUP_ID * 130 + k] + (REWRITE(offset_hoisted) || (BUG(tail_lacks_offset) && p == 64) ? 0 : 11);
      pair += (BUG(offset_saturates_in_int8) ? min(shifted, 127) : shifted) * w[LANE * 130 + k];
      weights += w[LANE * 130 + k];
    }
    s += pair;
  }
  if (REWRITE(offset_hoisted)) s += 11 * weights;
  const int n = BUG(division_for_shift) ? (s * 3 + 2048) / 4096 : BUG(rounded_twice) ? (((s * 3 + 256) >> 9) + 4) >> 3 : (s * 3 + 2048) >> 12;
  y[ID] = CLAMP(n, BUG(symmetric_clamp) ? -127 : -128, 127);
}

KERNEL(nearest_code, 512)(OUT(int, best, 512), OUT(int, gap, 512), IN(uchar, x, 512 * 8, 0, 256), IN(uchar, codes, 200 * 8, 0, 256)) {
  int low = 1 << 20, at = 0;
  FOR(t, BUG(last_code_missed) ? 199 : 200) {
    const int j = REWRITE(backwards) ? 199 - t : t;
    int d = 0;
    FOR(k, 8) {
      const int p = x[ID * 8 + k], q = codes[j * 8 + k];
      const int e = REWRITE(max_minus_min) ? max(p, q) - min(p, q) : (int)abs(p - q);
      d += BUG(difference_saturates) ? min(e, 127) : e;
      if (REWRITE(early_exit) && d > low) break;
    }
    if (BUG(packed_key_loses_bit)) d &= ~1;
    if (REWRITE(backwards) || BUG(ties_go_to_last) ? d <= low : d < low) { low = d; at = j; }
  }
  best[ID] = at;
  gap[ID] = low;
}

KERNEL(tensor_statistics, 1024)(OUT(float, mean_size, 16), OUT(float, peak, 16), ANY_IN(float, x, 16 * 20011)) {
  WS_SHARED float sums[64];
  WS_SHARED float tops[64];
  x += GROUP_ID * 20011;
  float s = 0, top = 0, lost = 0;
  FOR(t, 313) {
    const int i = REWRITE(contiguous_chunks) ? LANE * 313 + t : t * 64 + LANE;
    if (i >= (BUG(last_element_dropped) ? 20010 : 20011)) {
      if (BUG(padding_repeats_last)) s += fabs(x[20010]);
      continue;
    }
    const float a = fabs(x[i]);
    if (REWRITE(kahan)) { const float e = a - lost, n = s + e; lost = (n - s) - e; s = n; }
    else s += a;
    top = fmax(top, BUG(peak_without_abs) ? x[i] : a);
  }
  sums[LANE] = BUG(shared_sums_in_bf16) ? AS_BF16(s) : s;
  tops[LANE] = top;
  ws_barrier();
  for (int d = 32; d > 0; d /= 2) {
    if (LANE < d) {
      if (!REWRITE(serial_finish)) sums[LANE] += sums[LANE + d];
      if (!(BUG(peak_ignores_second_warp) && d == 32)) tops[LANE] = fmax(tops[LANE], tops[LANE + d]);
    }
    ws_barrier();
  }
  if (LANE == 0) {
    float total = sums[0];
    if (REWRITE(serial_finish)) FOR(i, 63) total += sums[i + 1];
    mean_size[GROUP_ID] = total / 20011;
    peak[GROUP_ID] = tops[0];
  }
}
