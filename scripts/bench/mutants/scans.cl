#include "notation.h"

KERNEL(block_scan, 16384)(OUT(float, out, 16384), IN(float, x, 16384, -1, 1)) {
  WS_SHARED float sums[GROUP];
  sums[LANE] = BUG(first_missing) && LANE == 0 ? 0 : x[ID];
  for (int gap = 1; gap < (BUG(last_pass_missing) ? GROUP / 2 : GROUP); gap *= 2) {
    ws_barrier();
    const int from = REWRITE(sklansky) ? (LANE & gap ? (LANE & -gap) - 1 : -1) : LANE - gap;
    const float before = from >= (BUG(strict_comparison) ? 1 : 0) ? sums[from] : 0;
    ws_barrier();
    sums[LANE] += before;
  }
  float sum = sums[LANE];
  if (REWRITE(serial)) {
    sum = 0;
    FOR(j, LANE + 1) sum += x[ID - LANE + j];
  }
  out[ID] = BUG(exclusive) ? sum - x[ID] : BUG(through_half) ? AS_HALF(sum) : sum;
}

KERNEL(running_sum, 64)(OUT(float, out, 64 * 4096), IN(float, x, 64 * 4096, 0, 1)) {
  float carry = 0, part = 0;
  FOR(i, BUG(last_unwritten) ? 4095 : 4096) {
    if (!BUG(one_term_lost) || i != 4000) part += x[ID * 4096 + (BUG(late_tile_stale) && i >= 4064 ? i - 32 : i)];
    out[ID * 4096 + i] = carry + part;
    if (i % (REWRITE(long_tiles) ? 512 : 32) != 31 || REWRITE(serial)) continue;
    carry += BUG(coarse_carry) ? COARSE(part) : part;
    part = BUG(tile_edge_twice) && i == 2047 ? x[ID * 4096 + i] : 0;
  }
}

KERNEL(integer_scan, 256)(OUT(int, out, 256 * 512), IN(int, x, 256 * 512, 0, 1000)) {
  int sum = 0;
  if (REWRITE(from_the_total)) FOR(i, 512) sum += x[ID * 512 + i];
  FOR(step, BUG(last_unwritten) ? 511 : BUG(writes_one_more) ? 513 : 512) {
    const int i = REWRITE(from_the_total) ? 511 - step : step, own = x[ID * 512 + min(i, 511)];
    if (REWRITE(from_the_total)) sum -= own;
    out[ID * 512 + i] = REWRITE(through_inclusive) ? (sum + own) - own : BUG(sixteen_bits) ? sum & 0xffff : BUG(inclusive) ? sum + own : sum;
    if (!REWRITE(from_the_total)) sum += own + (BUG(one_off_by_one) && ID == 200 && i == 510);
  }
}

KERNEL(state_space, 128)(OUT(float, y, 128 * 512), IN(float, decay, 128 * 512, 0.8, 1), IN(float, x, 128 * 512, -1, 1)) {
  float state = BUG(starts_above_zero) ? 1e-3f : 0, carried = 0, fade = 1;
  FOR(i, 512) {
    const float a = decay[ID * 512 + (BUG(decay_lags) ? max(i - 1, 0) : i)], own = x[ID * 512 + i];
    state = BUG(input_decays) ? a * (state + own) : REWRITE(as_update) ? state + ((a - 1) * state + own) : a * state + own;
    fade *= a;
    y[ID * 512 + i] = state + fade * carried;
    if (i % 64 != 63 || !(REWRITE(chunked) || BUG(chunks_forget) || BUG(carry_through_half))) continue;
    carried = BUG(chunks_forget) ? state : BUG(carry_through_half) ? AS_HALF(state + fade * carried) : state + fade * carried;
    state = 0, fade = 1;
  }
}

KERNEL(histogram, 4096)(ZEROED(int, bins, 1024), IN(float, x, 65536, 0, 1)) {
  FOR(step, 16) {
    const int i = REWRITE(chunks) ? ID * 16 + step : (REWRITE(backwards) ? 15 - step : step) * 4096 + ID;
    if (BUG(drops_last_value) && i == 65535) continue;
    const int bin = (int)(x[i] * (BUG(one_bin_short) ? 1023 : 1024) + (BUG(rounds) ? 0.5f : 0));
    ws_atomic_add(&bins[BUG(top_bins_merged) ? min(bin, 1022) : bin], BUG(first_value_twice) && i == 0 ? 2 : 1);
  }
}

KERNEL(arg_max, 1024)(OUT(int, best, 1024), IN(int, x, 1024 * 100, -1000, -500)) {
  int top = BUG(starts_at_zero) ? 0 : -100000, place = 0;
  FOR(step, BUG(drops_last) ? 99 : BUG(reads_on) && ID == 1023 ? 101 : 100) {
    const int i = REWRITE(backwards) ? 99 - step : step, own = BUG(low_bit_lost) ? x[ID * 100 + i] & ~1 : x[ID * 100 + i];
    if (REWRITE(backwards) || BUG(last_of_equals) ? own >= top : own > top) place = i;
    top = REWRITE(select) ? (own > top ? own : top) : max(top, own);
  }
  best[ID] = place;
}

KERNEL(sum_of_squares, 1024)(FOLDED(float, parts, 1024, sum), IN(float, x, 2**18, -1, 1)) {
  float sums[2] = {0, 0};
  FOR(j, BUG(drops_last_stride) ? 255 : 256) {
    const int i = REWRITE(chunks) ? ID * 256 + j : j * 1024 + ID;
    const float own = x[BUG(half_of_the_input) ? i / 2 : BUG(one_group_repeats) && GROUP_ID == 15 ? i - GROUP : i];
    sums[REWRITE(two_sums) ? j % 2 : 0] += BUG(coarse) ? COARSE(own) * own : own * own;
  }
  parts[ID] = BUG(one_part_lost) && ID == 0 ? 0 : sums[0] + sums[1];
}
