// The kernels with which warpsweep fills, checks and times other kernels' data, for CUDA and OpenCL.
// support.glsl is the same for shaders. Both define the macros in which fills.h and checks.h are written.
#include "warpsweep/nvidia.h"

#ifdef WS_OPENCL
#define uint(number) ((uint)(number))
#define ulong(number) ((ulong)(number))
#define float(number) ((float)(number))
#define double(number) ((double)(number))
#endif

#define NUMBERS enum {
#define END_NUMBERS };
#define KERNEL(name, parameters) WS_KERNEL void name(WS_GLOBAL uchar* data parameters)
#define VALUE(type, name) , type name
#define ARRAY(binding, type, name) , WS_GLOBAL type* name
#define BYTES(binding, name) , WS_GLOBAL uchar* name
#define LOAD(name, at, size) load_bits(name + (at), size)
#define STORE(name, at, size, bits) store_bits(name + (at), size, bits)
#define INDEX(number) (number)
#define ATOMIC_ADD(element, amount) ws_atomic_add(&element, amount)
#define ATOMIC_MIN(element, bound) ws_atomic_min(&element, bound)
#define NOT_UNROLLED _Pragma("unroll 1")
#define EXACT const

WS_FUNCTION ulong load_bits(WS_GLOBAL const uchar* at, uint size) {
  if (size == 4) return *(WS_GLOBAL const uint*)at;
  if (size == 8) return *(WS_GLOBAL const ulong*)at;
  return size == 2 ? *(WS_GLOBAL const ushort*)at : *at;
}

WS_FUNCTION void store_bits(WS_GLOBAL uchar* at, uint size, ulong bits) {
  if (size == 4) *(WS_GLOBAL uint*)at = (uint)bits;
  else if (size == 8) *(WS_GLOBAL ulong*)at = bits;
  else if (size == 2) *(WS_GLOBAL ushort*)at = (ushort)bits;
  else *at = (uchar)bits;
}

#include "fills.h"
#include "checks.h"

#if IN_PART(4)
// Evicts the cache by reading. Writing would leave dirty lines for the timed kernel to pay for.
WS_KERNEL void ws_evict(WS_GLOBAL const uint4* data, uint count, WS_GLOBAL uint* findings) {
  uint mixed = 0;
  FOR_EACH_INDEX(i, count) mixed |= data[i].x | data[i].y | data[i].z | data[i].w;
  if (mixed == 0) findings[2] = 0;  // Never so, but the compiler cannot know.
}

#ifdef WS_NVIDIA
WS_FUNCTION ulong now_ns(void) {
  ulong time_ns;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time_ns));
  return time_ns;
}

// A profiler runs one kernel at a time, so under one the host never gets to open the gate: hence the time limit.
WS_KERNEL void ws_gate(WS_GLOBAL volatile uint* flags, uint ticket) {
  const ulong deadline_ns = now_ns() + 200000000;
  while (flags[0] != ticket) {
    if (now_ns() < deadline_ns) continue;
    flags[1] = ticket;
    return;
  }
}

#define WATCH_KERNEL WS_KERNEL void ws_watch(WS_GLOBAL uint* findings, uint duration_ns)
#include "watch.h"
#endif
#endif
