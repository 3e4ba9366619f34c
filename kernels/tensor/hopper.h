// What the kernels for Hopper share: copies of whole tiles, their barriers, and operands in shared memory.
#include "fragments.h"

#define ROW_BYTES (2 * DEPTH)
#define STAGE_BYTES ((ROWS + COLUMNS) * ROW_BYTES)

struct __align__(64) TensorMap { char bytes[128]; };

// It swizzles the tile, gives zeros past the matrix's edge, and counts its bytes off at the barrier.
WS_FUNCTION void start_copy(uint to, const TensorMap* from, uint column, uint row, uint barrier) {
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];"
               : : "r"(to), "l"(from), "r"(column), "r"(row), "r"(barrier) : "memory");
}

WS_FUNCTION void wait_for(uint barrier, uint parity) {
  for (uint is_done = 0; !is_done;) {
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                 : "=r"(is_done) : "r"(barrier), "r"(parity) : "memory");
  }
}

// An operand's address, the distance from one eight rows to the next, and the swizzle of 128 bytes.
WS_FUNCTION ulong describe(uint address) { return (address & 0x3ffff) >> 4 | (ulong)(8 * ROW_BYTES >> 4) << 32 | 1UL << 62; }

#define FOUR(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SIXTEEN(i) FOUR(i), FOUR(i + 4), FOUR(i + 8), FOUR(i + 12)
