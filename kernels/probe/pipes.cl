// Each kernel fills one pipe of an NVIDIA card with independent instructions, 128 in each step.
#include "warpsweep/portable.h"

#define CHAINS 8
#define PIPE(name, type, setup, instruction)                                  \
  WS_KERNEL void name(WS_GLOBAL uint* out, uint steps, uint zero) {           \
    type x[CHAINS];                                                           \
    setup;                                                                    \
    WS_UNROLL for (uint c = 0; c < CHAINS; ++c) x[c] = ws_local_id(0) + c;    \
    for (uint step = 0; step < steps; ++step) {                               \
      WS_UNROLL for (uint k = 0; k < 128; ++k) { instruction; }               \
    }                                                                         \
    WS_UNROLL for (uint c = 1; c < CHAINS; ++c) x[0] += x[c];                 \
    out[ws_global_id(0)] = (uint)x[0];                                        \
  }
#define OWN x[k % CHAINS]
#define OTHER x[(k + 3) % CHAINS]

PIPE(fp32, float, const float y = zero, asm volatile("fma.rn.f32 %0, %0, %1, 0f3f800000;" : "+f"(OWN) : "f"(y)))
PIPE(fp64, double, const double y = zero, asm volatile("fma.rn.f64 %0, %0, %1, 0d3ff0000000000000;" : "+d"(OWN) : "d"(y)))
PIPE(fp16, uint, , asm volatile("fma.rn.f16x2 %0, %0, %1, %1;" : "+r"(OWN) : "r"(zero)))
PIPE(multiply, uint, , asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(OWN) : "r"(zero)))
PIPE(logic, uint, , asm volatile("shf.l.wrap.b32 %0, %0, %1, 7;" : "+r"(OWN) : "r"(OTHER)))
PIPE(special, float, , asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(OWN)))
PIPE(shuffle, uint, , asm volatile("shfl.sync.bfly.b32 %0, %0, 1, 31, -1;" : "+r"(OWN)))

// Two pipes in turn, so that neither is full before the issue slots are.
PIPE(issue, uint, const float y = zero,
     if (k % 2) asm volatile("{.reg .f32 f; mov.b32 f, %0; fma.rn.f32 f, f, %1, 0f3f800000; mov.b32 %0, f;}" : "+r"(OWN) : "f"(y));
     else asm volatile("shf.l.wrap.b32 %0, %0, %0, 7;" : "+r"(OWN)))

PIPE(shared_pass, uint, WS_SHARED volatile uint words[512]; words[ws_local_id(0)] = words[ws_local_id(0) + 256] = zero,
     OWN ^= words[ws_local_id(0) + k])

// Every lane reads another address.
#ifdef WS_CUDA
__constant__
#else
__constant
#endif
uint table[256] = {1, 2, 3};
PIPE(constant_address, uint, , OWN ^= table[ws_local_id(0) % 32 + step * zero + k])

// A line for each warp, of some megabytes that stay in the L2 cache.
PIPE(l2_store, uint, ,
     asm volatile("st.global.u32 [%0], %1;" : : "l"(out + ws_global_size(0) * (k % 8) + ws_global_id(0) + k * zero), "r"(step)))

PIPE(global_float_atomic, uint, , asm volatile("red.global.add.f32 [%0], %1;" : : "l"(out + ws_global_size(0) + ws_local_id(0) * zero), "f"(1.0f + k)))
