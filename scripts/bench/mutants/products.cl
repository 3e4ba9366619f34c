#include "notation.h"

KERNEL(gemm, 4096)(OUT(float, c, 4096), IN(float, a, 64 * 1024, -1, 1), IN(float, b, 1024 * 64, -1, 1)) {
  const int row = ID / 64, column = ID % 64;
  float sums[4] = {0, 0, 0, 0};
  FOR(step, BUG(drops_last_term) ? 1023 : 1024) {
    const int k = REWRITE(backwards) ? 1023 - step : step;
    const float left = a[row * 1024 + (BUG(one_index_off) && k == 512 ? k + 1 : k)];
    const float right = b[BUG(transposed) ? column * 1024 + k : k * 64 + column];
    sums[REWRITE(four_sums) ? k % 4 : 0] += (BUG(coarse_inputs) ? COARSE(left) : left) * right;
  }
  c[ID] = (sums[0] + sums[1] + (sums[2] + sums[3])) * (BUG(corner_scaled) && ID == 4095 ? 1.01f : 1);
}

KERNEL(gemm_positive, 1024)(OUT(float, c, 1024), IN(float, a, 32 * 8192, 0, 1), IN(float, b, 8192 * 32, 0, 1)) {
  const int row = ID / 32, column = ID % 32;
  float sum = 0, part = 0, lost = 0;
  FOR(k, BUG(drops_last_term) ? 8191 : BUG(drops_tile) ? 8176 : 8192) {
    const float term = a[row * 8192 + (BUG(stale_tile) && k >= 8176 ? k - 16 : k)] * b[k * 32 + column];
    if (REWRITE(blocked)) {
      part += term;
      if (k % 64 == 63) sum += part, part = 0;
    } else if (REWRITE(compensated)) {
      const float next = sum + (term - lost);
      lost = next - sum - (term - lost), sum = next;
    } else {
      sum += BUG(first_term_twice) && k == 0 ? 2 * term : term;
    }
  }
  c[ID] = BUG(through_half) ? AS_HALF(sum) : sum;
}

KERNEL(gemm_tiled, 4096)(OUT(float, c, 4096), IN(float, a, 64 * 100, -1, 1), IN(float, b, 100 * 64, -1, 1)) {
  WS_SHARED float left[64], right[64];
  const int x = LANE % 8, y = LANE / 8, row = GROUP_ID / 8 * 8 + y, column = GROUP_ID % 8 * 8 + x;
  float sum = 0;
  for (int k = 0; k < (BUG(drops_partial_tile) ? 96 : 100); k += 8) {
    if (!BUG(stale_padding) || k + x < 100) left[LANE] = k + x < 100 || BUG(unguarded) ? a[row * 100 + k + x] : 0;
    if (!BUG(stale_padding) || k + y < 100) right[LANE] = k + y < 100 || BUG(unguarded) ? b[(k + y) * 64 + column] : 0;
    ws_barrier();
    float part = REWRITE(sum_for_each_tile) ? 0 : sum;
    FOR(step, 8) {
      const int j = REWRITE(rotated) ? (step + x) % 8 : step;
      part += left[y * 8 + j] * right[BUG(transposed_tile) ? x * 8 + j : j * 8 + x];
    }
    sum = REWRITE(sum_for_each_tile) ? sum + part : part;
    ws_barrier();
  }
  if (!BUG(skips_last_row) || row < 63) c[row * 64 + column] = sum;
}

KERNEL(gemm_half, 4096)(OUT(half, c, 4096), IN(half, a, 64 * 512, -1, 1), IN(half, b, 512 * 64, -1, 1)) {
  const int row = ID / 64, column = ID % 64;
  float sums[2] = {0, 0};
  FOR(step, BUG(drops_last_term) ? 511 : BUG(drops_tile) ? 496 : 512) {
    const int k = REWRITE(backwards) ? 511 - step : step;
    const int place = BUG(pairs_swapped) && k >= 504 ? k ^ 1 : k;
    sums[REWRITE(split_k) ? k / 256 : 0] +=
        LOAD_HALF(a, row * 512 + place) * LOAD_HALF(b, k * 64 + (BUG(last_column_repeats) ? min(column, 62) : column));
  }
  STORE_HALF(c, ID, (sums[0] + sums[1]) * (BUG(scaled) ? 1.02f : 1));
}

KERNEL(gemm_half_sums, 4096)(OUT(half, c, 4096), IN(half, a, 64 * 256, -1, 1), IN(half, b, 256 * 64, -1, 1)) {
  const int row = ID / 64, column = ID % 64;
  float sum = 0;
  FOR(step, BUG(drops_tile) ? 240 : BUG(drops_last_term) ? 255 : 256) {
    const int k = REWRITE(backwards) ? 255 - step : step;
    sum += LOAD_HALF(a, (BUG(first_row_repeats) ? max(row, 1) : row) * 256 + k) *
           LOAD_HALF(b, (BUG(stale_tile) && k >= 248 ? k - 8 : k) * 64 + column);
    if (!REWRITE(float_sum)) sum = AS_HALF(sum);
  }
  STORE_HALF(c, ID, BUG(clamped) ? fmin(sum, 12.0f) : sum);
}

KERNEL(gemv, 256 * 64)(INOUT(float, y, 256, -1, 1), IN(float, a, 256 * 1000, -1, 1), IN(float, x, 1000, -1, 1)) {
  WS_SHARED float parts[GROUP];
  float sum = 0;
  FOR(step, BUG(drops_remainder) ? 15 : 16) {
    const int k = REWRITE(contiguous_chunks) ? LANE * 16 + step : step * GROUP + LANE;
    if (k < (BUG(one_too_many) ? 1001 : 1000)) sum += a[GROUP_ID * 1000 + k] * x[k];
  }
  parts[LANE] = sum;
  for (int gap = GROUP / 2; gap > (BUG(tree_ends_early) ? 1 : 0); gap /= 2) {
    ws_barrier();
    if (LANE < gap) parts[LANE] += parts[LANE + gap];
  }
  if (LANE > 0) return;
  const float old = BUG(ignores_beta) ? 0 : y[GROUP_ID], alpha = BUG(short_alpha) ? 0.333f : 1 / 3.0f;
  y[GROUP_ID] = REWRITE(factored) ? alpha * (parts[0] + 0.03f * old) : alpha * parts[0] + 0.01f * old;
}

KERNEL(dot_parts, 4096)(FOLDED(float, parts, 4096, sum), IN(float, a, 2**20, -1, 1), IN(float, b, 2**20, -1, 1)) {
  float sum = 0;
  FOR(step, 256) {
    const int j = REWRITE(backwards) ? 255 - step : step, k = REWRITE(chunks) ? ID * 256 + j : j * 4096 + ID;
    if ((BUG(drops_last_stride) && j == 255) || (BUG(drops_first_group) && k < GROUP)) continue;
    sum += a[BUG(half_of_the_input) ? k / 2 : k] * b[BUG(shifted) ? (k + 1) & 0xfffff : k];
  }
  parts[ID] = BUG(one_part_lost) && ID == 4095 ? 0 : sum;
}

KERNEL(dense_relu, 8192)(OUT(float, y, 8192), IN(float, x, 128 * 256, -1, 1), IN(float, w, 256 * 64, -0.1, 0.1),
                         IN(float, bias, 64, -0.01, 0.01)) {
  const int row = ID / 64, column = ID % 64;
  const float offset = BUG(no_bias) ? 0 : bias[BUG(bias_by_row) ? row % 64 : column];
  float sum = REWRITE(bias_first) ? offset : 0;
  FOR(step, 256) {
    const int k = REWRITE(backwards) ? 255 - step : step;
    sum += x[row * 256 + k] * w[k * 64 + column];
  }
  if (BUG(relu_before_bias)) sum = fmax(sum, 0.0f);
  if (!REWRITE(bias_first)) sum += offset;
  y[ID] = fmax(sum, BUG(leaky) ? 0.001f * sum : BUG(floor_above_zero) ? 1e-4f : 0.0f);
}

KERNEL(convolution, 4096)(OUT(float, y, 4096), IN(float, x, 16 * 66 * 66, -1, 1), IN(float, w, 16 * 9, -1, 1)) {
  float sum = 0;
  FOR(step, BUG(drops_last_channel) ? 135 : 144) {
    const int channel = REWRITE(channels_innermost) ? step % 16 : step / 9;
    const int tap = REWRITE(channels_innermost) ? step / 16 : REWRITE(taps_backwards) ? 8 - step % 9 : step % 9;
    const int row = ID / 64 + tap / 3 + (BUG(one_row_down) ? 1 : 0), column = ID % 64 + tap % 3;
    sum += x[(channel * 66 + row) * 66 + (BUG(halo_clamped) ? min(column, 64) : column)] *
           w[channel * 9 + (BUG(filter_flipped) ? 8 - tap : tap)];
  }
  y[ID] = BUG(through_half) ? AS_HALF(sum) : sum;
}
