// C = A Bᵀ in bf16, summed in fp32. The rows of both A and B run along k, as in a network's linear layer.
#include "warpsweep/portable.h"

#define DEPTH 64  // Of a tile along k: 128 bytes.

WS_FUNCTION uint bf16_pair(const float* sums) {
  uint pair;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(sums[1]), "f"(sums[0]));
  return pair;
}

// Both kinds of instruction leave a warp with 16 x 8 blocks of C. A lane has two neighbours in each of two rows.
WS_FUNCTION void store_block(ushort* c, uint m, uint n, uint top, uint left, const float* sums) {
  const uint lane = threadIdx.x % 32, column = left + lane % 4 * 2;
  WS_UNROLL for (uint half = 0; half < 2; ++half) {
    const uint row = top + 8 * half + lane / 4;
    if (row < m && column < n) *(uint*)(c + (size_t)row * n + column) = bf16_pair(sums + 2 * half);
  }
}
