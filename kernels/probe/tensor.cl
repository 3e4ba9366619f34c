// Independent matrix multiply-adds, by the instructions that a single warp issues. Each sums K ones, so the result
// counts the steps that were really taken.
#include "warpsweep/portable.h"

#define CHAINS 8
#define OPERANDS(sum) " {%0, %1, %2, %3}, {%4, %4, %4, %4}, {%4, %4}, {%0, %1, %2, %3};" : sum(0), sum(1), sum(2), sum(3) : "r"(ones)
#define FLOAT(i) "+f"(sums[c][i])
#define INTEGER(i) "+r"(sums[c][i])

WS_KERNEL void products(WS_GLOBAL uint* out, uint steps, uint ones) {
  SUM sums[CHAINS][4];
  WS_UNROLL for (uint c = 0; c < CHAINS; ++c) {
    sums[c][0] = 0;
    sums[c][1] = sums[c][2] = sums[c][3] = c;  // So that no two chains are alike.
  }
  for (uint step = 0; step < steps; ++step) {
    WS_UNROLL for (uint c = 0; c < CHAINS; ++c) {
#if KIND == 0
      asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32" OPERANDS(FLOAT));
#elif KIND == 1
      asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32" OPERANDS(FLOAT));
#elif KIND == 2
      asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32" OPERANDS(FLOAT));
#elif KIND == 3
      // Some cards convert to halves and add afterwards, and would take one product for all. The addend is 0.
      ones += steps >> 31;
      asm volatile("mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32" OPERANDS(FLOAT));
#elif KIND == 4
      asm volatile("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32" OPERANDS(INTEGER));
#elif KIND == 5
      asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%2}, {%0, %1};"
                   : "+d"(sums[c][0]), "+d"(sums[c][1]) : "d"((double)ones));
#elif KIND == 6
      asm volatile("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %2, %2, %2}, {%2, %2}, {%0, %1};"
                   : INTEGER(0), INTEGER(1) : "r"(ones));
#elif KIND == 7  // This and the next two are Turing's.
      asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %4}, {%4}, {%0, %1, %2, %3};"
                   : FLOAT(0), FLOAT(1), FLOAT(2), FLOAT(3) : "r"(ones));
#elif KIND == 8
      asm volatile("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %2}, {%2}, {%0, %1};"
                   : INTEGER(0), INTEGER(1) : "r"(ones));
#else
      asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%2}, {%0, %1};"
                   : INTEGER(0), INTEGER(1) : "r"(ones));
#endif
    }
  }
  uint total = 0;
  WS_UNROLL for (uint c = 0; c < CHAINS; ++c) {
#if KIND == 6 || KIND == 8  // A half holds each of its 1024 multiples of K exactly.
    asm("{ .reg .b16 low, high; mov.b32 {low, high}, %0; cvt.rni.s32.f16 %0, low; }" : INTEGER(0));
#endif
    total += (uint)sums[c][0];
  }
  out[ws_global_id(0)] = total;
}

WS_KERNEL void reference(WS_GLOBAL uint* out, uint steps, uint ones) { out[ws_global_id(0)] = CHAINS * steps * K; }
