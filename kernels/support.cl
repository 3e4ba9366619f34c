// The kernels with which warpsweep fills, checks and times other kernels' data.
// Each takes the element type at run time, so that one compile serves every study.
#include "warpsweep/nvidia.h"

#define IN_PART(number) (number % PARTS == PART)

enum { I8, U8, I16, U16, I32, U32, I64, U64, F8E5M2, F8E4M3, BF16, F16, F32, F64 };
#define IS_FLOAT(type) (type >= F8E5M2)
enum { CONSTANT, IOTA, RANDOM, PERMUTATION };

// A group covers one stretch of indexes. A CPU's groups have one thread, which then reads in order.
#define STRETCH 4096
#define FOR_EACH_INDEX(i, count) \
  _Pragma("unroll 1") for (uint i = ws_group_id(0) * STRETCH + ws_local_id(0), end = min((ws_group_id(0) + 1) * STRETCH, count); i < end; i += ws_local_size(0))

WS_FUNCTION uint size_of(uint type) { return type >= F16 ? 2u << (type - F16) : 1u << (type / 2 % 4); }

// A pitch of 0 means that the rows have no padding.
WS_FUNCTION ulong place(ulong index, ulong row_scalars, ulong pitch, uint size) {
  return pitch == 0 ? index * size : index / row_scalars * pitch + index % row_scalars * size;
}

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

WS_FUNCTION uint fraction_bits(uint type) { return type == F16 ? 10 : type == F8E4M3 ? 3 : 2; }
WS_FUNCTION uint bias_of(uint type) { return type == F8E4M3 ? 7 : 15; }

// For F8E4M3, which has no infinity, those of NaN.
WS_FUNCTION ulong infinity_bits(uint type) {
  if (type >= F32) return type == F32 ? 0x7f800000 : 0x7ff0000000000000UL;
  return type == F16 ? 0x7c00 : type == BF16 ? 0x7f80 : type == F8E4M3 ? 0x7f : 0x7c;
}

// Small floats are converted by hand, since not every device has them.
WS_FUNCTION float to_float(ulong bits, uint type) {
  if (type == F32 || type == BF16) return ws_bits_float((uint)bits << (type == F32 ? 0 : 16));
  const uint sign = type == F16 ? 0x8000 : 0x80, rest = (uint)bits & (sign - 1), fraction = fraction_bits(type);
  const uint widened = (rest << (23 - fraction)) + ((127 - bias_of(type)) << 23);
  float size = ws_bits_float(rest >= infinity_bits(type) ? widened | 0x7f800000 : widened);
  if (rest >> fraction == 0) size = rest * ws_bits_float((128 - bias_of(type) - fraction) << 23);
  return bits & sign ? -size : size;
}

WS_FUNCTION ulong from_float(float number, uint type) {
  if (type == F32 || type == BF16) return ws_float_bits(number) >> (type == F32 ? 0 : 16);
  const float size = fabs(number);
  const uint fraction = fraction_bits(type), offset = (127 - bias_of(type)) << 23;
  const uint rest = ws_float_bits(size) < offset + (1 << 23) ? (uint)(size * ws_bits_float((126 + bias_of(type) + fraction) << 23))
                                                           : (ws_float_bits(size) - offset) >> (23 - fraction);
  return (number < 0 ? (type == F16 ? 0x8000 : 0x80) : 0) | rest;
}

// The finalizer of SplitMix64.
WS_FUNCTION ulong scramble(ulong bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9UL;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebUL;
  return bits ^ bits >> 31;
}

// A Feistel network shuffles the next power of four; results past the end go through it again.
WS_FUNCTION ulong permuted(ulong index, ulong total, ulong seed) {
  uint half_bits = 1;
  while (total > 1UL << 2 * half_bits) ++half_bits;
  const ulong mask = (1UL << half_bits) - 1;
  do {
    for (uint pass = 0; pass < 4; ++pass) {
      index = (index & mask) << half_bits | ((index >> half_bits ^ scramble(seed + ((index & mask) << 2 | pass))) & mask);
    }
  } while (index >= total);
  return index;
}

WS_FUNCTION ulong random_bits(ulong noise, uint type, ulong low, ulong high, ulong mask) {
#ifdef WS_FP64
  if (type == F64) {
    const double share = (noise >> 11) / 9007199254740992.0;
    const double number = fma(share, ws_bits_double(high), (1 - share) * ws_bits_double(low));
    return number < ws_bits_double(high) && number > ws_bits_double(low) ? ws_double_bits(number) : low;
  }
#endif
  if (IS_FLOAT(type)) {
    const float share = (uint)(noise >> 40) / 16777216.0f;
    const ulong bits = from_float(fma(share, to_float(high, type), (1 - share) * to_float(low, type)), type);
    return to_float(bits, type) < to_float(high, type) && to_float(bits, type) > to_float(low, type) ? bits : low;
  }
  const ulong span = ((high - low) & mask) + 1;
  return low + (span == 0 ? noise : ws_mul_hi(noise, span));
}

WS_FUNCTION ulong index_bits(ulong index, uint type) {
#ifdef WS_FP64
  if (type == F64) return ws_double_bits((double)index);
#endif
  return IS_FLOAT(type) ? from_float((float)index, type) : index;
}

// Findings are a count, the first index counted, and further counts that each kernel defines.
WS_FUNCTION void add_findings(WS_GLOBAL uint* findings, uint count, uint first, uint second, uint third) {
  if (count != 0) ws_atomic_add(findings, count), ws_atomic_min(findings + 1, first);
  if (second != 0) ws_atomic_add(findings + 2, second);
  if (third != 0) ws_atomic_add(findings + 3, third);
}

#include "checks.h"

#if IN_PART(0)
// Writes a fill, or with `checking` counts where the data differs from it. One kernel does both, so that both
// compute the very same bits.
WS_KERNEL void ws_fill(WS_GLOBAL uchar* data, ulong offset, ulong pitch, ulong row_scalars, ulong start, uint count,
                       uint type, WS_GLOBAL uint* findings, uint kind, ulong low, ulong high, ulong seed, ulong total,
                       uint checking) {
  const uint size = size_of(type);
  const ulong mask = ~0UL >> (64 - 8 * size);
  uint differing = 0, first = ~0u;
  FOR_EACH_INDEX(i, count) {
    const ulong index = start + i;
    ulong bits = low;
    if (kind == RANDOM) bits = random_bits(scramble(seed + index * 0x9e3779b97f4a7c15UL), type, low, high, mask);
    else if (kind != CONSTANT) bits = index_bits(kind == IOTA ? index : permuted(index, total, seed), type);
    WS_GLOBAL uchar* const at = data + offset + place(index, row_scalars, pitch, size);
    if (!checking) store_bits(at, size, bits);
    else if (load_bits(at, size) != (bits & mask)) ++differing, first = min(first, i);
  }
  add_findings(findings, differing, first, 0, 0);
}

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

// Processes take turns on a card, so another's work shows as a jump in the time. The cycles between give the clock.
WS_KERNEL void ws_watch(WS_GLOBAL uint* findings, uint duration_ns) {
  uint cycles = 0, own_ns = 0, lost_ns = 0;
  ulong before_ns = now_ns(), before_cycles = ws_clock();
  while (own_ns + lost_ns < duration_ns) {
    const ulong time_ns = now_ns(), time_cycles = ws_clock();
    if (time_ns - before_ns > 100000) {
      lost_ns += (uint)min(time_ns - before_ns, (ulong)duration_ns);
    } else {
      own_ns += time_ns - before_ns;
      cycles += time_cycles - before_cycles;
    }
    before_ns = time_ns, before_cycles = time_cycles;
  }
  findings[0] = cycles, findings[1] = own_ns, findings[2] = lost_ns;
}
#endif
#endif
