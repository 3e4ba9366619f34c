// Each warp multiplies 64 x 64 of C by itself. The threads carry every operand: to shared memory, and on to registers.
#include "fragments.h"

#define PITCH (DEPTH / 2 + 4)  // In words. The padding spreads a fragment's eight rows over the banks.

template <uint rows>
WS_FUNCTION void load_tile(uint (*tile)[PITCH], const ushort* matrix, uint height, uint k, uint top, uint start) {
  WS_UNROLL for (uint first = 0; first < rows; first += WG_X / 8) {
    const uint row = first + threadIdx.x / 8, column = threadIdx.x % 8 * 8;
    const bool is_inside = top + row < height && start + column < k;
    *(uint4*)&tile[row][column / 2] = is_inside ? *(const uint4*)(matrix + (size_t)(top + row) * k + start + column) : uint4{};
  }
}

WS_KERNEL void product(ushort* c, const ushort* __restrict__ a, const ushort* __restrict__ b, uint m, uint n, uint k) {
  __shared__ __align__(16) uint a_tile[ROWS][PITCH], b_tile[COLUMNS][PITCH];
  const uint warp = threadIdx.x / 32, down = warp / (COLUMNS / 64) * 64, across = warp % (COLUMNS / 64) * 64;
  const uint line = threadIdx.x % 32 / 4, word = threadIdx.x % 4;
  float sums[4][8][4] = {};
  for (uint start = 0; start < k; start += DEPTH) {
    load_tile<ROWS>(a_tile, a, m, k, blockIdx.y * ROWS, start);
    load_tile<COLUMNS>(b_tile, b, n, k, blockIdx.x * COLUMNS, start);
    __syncthreads();
    WS_UNROLL for (uint at = 0; at < DEPTH / 2; at += 8) {
      WS_UNROLL for (uint i = 0; i < 4 * 8; ++i) {
        const uint *row = &a_tile[down + i / 8 * 16 + line][at + word], *column = &b_tile[across + i % 8 * 8 + line][at + word];
        float* sum = sums[i / 8][i % 8];
        asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
            : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
            : "r"(row[0]), "r"(row[8 * PITCH]), "r"(row[4]), "r"(row[8 * PITCH + 4]), "r"(column[0]), "r"(column[4]));
      }
    }
    __syncthreads();
  }
  WS_UNROLL for (uint i = 0; i < 4 * 8; ++i)
    store_block(c, m, n, blockIdx.y * ROWS + down + i / 8 * 16, blockIdx.x * COLUMNS + across + i % 8 * 8, sums[i / 8][i % 8]);
}
