// Each warp has one job. The last one only fetches tiles. The others multiply, in teams of four, and hand their results to
// the copy engine. A group stays on its unit and takes tile after tile of C, so the fetching never stops. The groups of a
// cluster lie one below the other, and each fetches a share of their B for all.
#include "hopper.h"

#define TEAMS (ROWS / 64)
#define BAND (2048 / (ROWS * CLUSTER))  // Clusters go down so many tiles, then right, and find their operands in the L2.
#define PIECE_BYTES (16 * ROW_BYTES)    // A warp's 16 x 64 of C, on its way out. It has room for two.

WS_FUNCTION void start_product(float* sums, uint a, uint b, uint adds) {
  asm volatile(
      "{ .reg .pred p; setp.ne.u32 p, %130, 0; wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16 {"
      "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
      "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
      "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
      "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63, "
      "%64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, "
      "%80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, "
      "%96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, "
      "%112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127}, "
      "%128, %129, p, 1, 1, 0, 0; }"
      : SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48), SIXTEEN(64), SIXTEEN(80), SIXTEEN(96), SIXTEEN(112)
      : "l"(describe(a)), "l"(describe(b)), "r"(adds));
}

WS_FUNCTION void start_copy_to_cluster(uint to, const TensorMap* from, uint column, uint row, uint barrier) {
  if (CLUSTER == 1) return start_copy(to, from, column, row, barrier);
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
               " [%0], [%1, {%2, %3}], [%4], %5;"
               : : "r"(to), "l"(from), "r"(column), "r"(row), "r"(barrier), "h"((ushort)((1 << CLUSTER) - 1)) : "memory");
}

// Tells every group of the cluster that this team has done with a stage.
WS_FUNCTION void release(uint barrier) {
  if (threadIdx.x % 128 >= CLUSTER) return;
  asm volatile("{ .reg .b32 there; mapa.shared::cluster.u32 there, %0, %1; mbarrier.arrive.shared::cluster.b64 _, [there]; }"
               : : "r"(barrier), "r"(threadIdx.x % 128) : "memory");
}

WS_FUNCTION void meet_cluster() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" : : : "memory"); }

WS_FUNCTION void store_piece(const TensorMap* c, uint piece, uint top, uint left, const float* sums) {
  const uint lane = threadIdx.x % 32;
  if (lane == 0) asm volatile("cp.async.bulk.wait_group.read 1;" : : : "memory");
  __syncwarp();
  WS_UNROLL for (uint i = 0; i < 4; ++i, sums += 8) {
    const uint swizzled = piece + lane % 16 * ROW_BYTES + ((2 * i + lane / 16) ^ lane % 8) * 16;
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};"
                 : : "r"(swizzled), "r"(bf16_pair(sums)), "r"(bf16_pair(sums + 2)), "r"(bf16_pair(sums + 4)), "r"(bf16_pair(sums + 6))
                 : "memory");
  }
  asm volatile("fence.proxy.async.shared::cta;" : : : "memory");
  __syncwarp();
  if (lane > 0) return;
  asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3]; cp.async.bulk.commit_group;"
               : : "l"(c), "r"(left), "r"(top), "r"(piece) : "memory");
}

WS_KERNEL void __launch_bounds__(WG_X, 1)
product(const __grid_constant__ TensorMap c, const __grid_constant__ TensorMap a, const __grid_constant__ TensorMap b,
        uint m, uint n, uint k) {
  extern __shared__ __align__(1024) char memory[];
  const uint tiles = __cvta_generic_to_shared(memory), pieces = tiles + STAGES * STAGE_BYTES;
  const uint filled = pieces + 8 * TEAMS * PIECE_BYTES, freed = filled + 8 * STAGES;
  const uint warp = __shfl_sync(~0U, threadIdx.x / 32, 0), rank = blockIdx.x % CLUSTER, steps = (k + DEPTH - 1) / DEPTH;
  const uint down = (m + ROWS * CLUSTER - 1) / (ROWS * CLUSTER), across = (n + COLUMNS - 1) / COLUMNS;
  if (threadIdx.x < STAGES) {
    asm volatile("mbarrier.init.shared.b64 [%0], 1; mbarrier.init.shared.b64 [%1], %2; fence.proxy.async;"
                 : : "r"(filled + 8 * threadIdx.x), "r"(freed + 8 * threadIdx.x), "n"(TEAMS * CLUSTER) : "memory");
  }
  meet_cluster();

  const auto for_each_tile = [&](auto work) {
    for (uint tile = blockIdx.x / CLUSTER; tile < down * across; tile += gridDim.x / CLUSTER) {
      const uint first = tile / (BAND * across) * BAND, height = min(down - first, BAND), within = tile % (BAND * across);
      work(((first + within % height) * CLUSTER + rank) * ROWS, within / height * COLUMNS);
    }
  };
  uint turn = 0;  // Counts the steps of all tiles.
  if (warp < 4 * TEAMS) {
    float sums[128];
    for_each_tile([&](uint top, uint left) {
      for (uint step = 0; step < steps; ++step, ++turn) {
        const uint stage = tiles + turn % STAGES * STAGE_BYTES;
        wait_for(filled + turn % STAGES * 8, turn / STAGES % 2);
        asm volatile("wgmma.fence.sync.aligned;" : : : "memory");
        WS_UNROLL for (uint at = 0; at < ROW_BYTES; at += 32)
          start_product(sums, stage + warp / 4 * 64 * ROW_BYTES + at, stage + ROWS * ROW_BYTES + at, step + at);
        asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;" : : : "memory");
        if (step > 0) release(freed + (turn - 1) % STAGES * 8);
      }
      asm volatile("wgmma.wait_group.sync.aligned 0;" : : : "memory");
      WS_UNROLL for (uint i = 0; i < 128; ++i) asm volatile("" : "+f"(sums[i]));  // Or a read could pass that wait.
      release(freed + (turn - 1) % STAGES * 8);
      WS_UNROLL for (uint i = 0; i < 4; ++i)
        store_piece(&c, pieces + (2 * warp + i % 2) * PIECE_BYTES, top + 16 * warp, left + 64 * i, sums + 32 * i);
    });
    asm volatile("cp.async.bulk.wait_group.read 0;" : : : "memory");
  } else if (threadIdx.x % 32 == 0) {
    for_each_tile([&](uint top, uint left) {
      for (uint step = 0; step < steps; ++step, ++turn) {
        const uint stage = tiles + turn % STAGES * STAGE_BYTES, barrier = filled + turn % STAGES * 8;
        const uint share = rank * (COLUMNS / CLUSTER);
        if (turn >= STAGES) wait_for(freed + turn % STAGES * 8, (turn / STAGES - 1) % 2);
        asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" : : "r"(barrier), "n"(STAGE_BYTES) : "memory");
        start_copy(stage, &a, step * DEPTH, top, barrier);
        start_copy_to_cluster(stage + (ROWS + share) * ROW_BYTES, &b, step * DEPTH, left + share, barrier);
      }
    });
  }
  __syncwarp();
  meet_cluster();  // The others may still write to this group's barriers.
}
