// Four warps multiply 64 x 128 of C together, straight from shared memory, while the copy engine fills the next STAGES
// of tiles. No thread touches an operand. These instructions are Hopper's alone.
#include "hopper.h"

#define TEAM_ROWS (ROWS / (WG_X / 128))  // A team is those four warps.
#define BLOCKS (TEAM_ROWS / 64 * (COLUMNS / 128))

WS_FUNCTION void start_product(float* sums, uint a, uint b) {
  asm volatile(
      "wgmma.mma_async.sync.aligned.m64n128k16.f32.bf16.bf16 {"
      "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, "
      "%22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, "
      "%44, %45, %46, %47, %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63}, "
      "%64, %65, 1, 1, 1, 0, 0;"
      : SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48) : "l"(describe(a)), "l"(describe(b)));
}

WS_KERNEL void __launch_bounds__(WG_X)
product(ushort* c, const __grid_constant__ TensorMap a, const __grid_constant__ TensorMap b, uint m, uint n, uint k) {
  extern __shared__ __align__(1024) char memory[];
  const uint tiles = __cvta_generic_to_shared(memory), barriers = tiles + STAGES * STAGE_BYTES;
  const uint top = blockIdx.y * ROWS, left = blockIdx.x * COLUMNS, steps = (k + DEPTH - 1) / DEPTH;
  const uint down = threadIdx.x / 128 * TEAM_ROWS;
  const auto fetch = [&](uint step) {
    if (threadIdx.x > 0 || step >= steps) return;
    const uint stage = tiles + step % STAGES * STAGE_BYTES, barrier = barriers + step % STAGES * 8;
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" : : "r"(barrier), "n"(STAGE_BYTES) : "memory");
    start_copy(stage, &a, step * DEPTH, top, barrier);
    start_copy(stage + ROWS * ROW_BYTES, &b, step * DEPTH, left, barrier);
  };
  if (threadIdx.x < STAGES) asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" : : "r"(barriers + 8 * threadIdx.x) : "memory");
  __syncthreads();
  for (uint step = 0; step < STAGES; ++step) fetch(step);

  float sums[BLOCKS][64] = {};
  for (uint step = 0; step < steps; ++step) {
    const uint stage = tiles + step % STAGES * STAGE_BYTES;
    wait_for(barriers + step % STAGES * 8, step / STAGES % 2);
    asm volatile("wgmma.fence.sync.aligned;" : : : "memory");
    WS_UNROLL for (uint at = 0; at < ROW_BYTES; at += 32) {
      WS_UNROLL for (uint i = 0; i < BLOCKS; ++i)
        start_product(sums[i], stage + (down + i / (COLUMNS / 128) * 64) * ROW_BYTES + at,
                      stage + (ROWS + i % (COLUMNS / 128) * 128) * ROW_BYTES + at);
    }
    // These products keep running. Those of the step before are done, so their stage is free.
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;" : : : "memory");
    __syncthreads();
    if (step > 0) fetch(step - 1 + STAGES);
  }
  asm volatile("wgmma.wait_group.sync.aligned 0;" : : : "memory");

  WS_UNROLL for (uint i = 0; i < BLOCKS; ++i) {
    WS_UNROLL for (uint j = 0; j < 64; ++j) asm volatile("" : "+f"(sums[i][j]));  // Or a read could pass that wait.
    const uint row = top + down + i / (COLUMNS / 128) * 64 + threadIdx.x % 128 / 32 * 16;
    WS_UNROLL for (uint j = 0; j < 16; ++j) store_block(c, m, n, row, left + i % (COLUMNS / 128) * 128 + 8 * j, sums[i] + 4 * j);
  }
}
