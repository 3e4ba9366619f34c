// support.cl for shaders. A part holds one kernel, since a shader's parameters are its global declarations.
#version 450
#extension GL_ARB_gpu_shader_int64 : require
#extension GL_EXT_control_flow_attributes : require
#if PART == 7
#extension GL_ARB_shader_clock : require
#extension GL_EXT_shader_realtime_clock : require
#endif

#define ulong uint64_t
#define WS_FUNCTION
#define ws_group_id(axis) gl_WorkGroupID[axis]
#define ws_local_id(axis) gl_LocalInvocationID[axis]
#define ws_local_size(axis) gl_WorkGroupSize[axis]
#define ws_float_bits floatBitsToUint
#define ws_bits_float uintBitsToFloat
#define ws_double_bits doubleBitsToUint64
#define ws_bits_double uint64BitsToDouble
#define fabs abs
#define fmax max
#define fmin min

#define NUMBERS const uint
#define END_NUMBERS ;
#define KERNEL(name, parameters) BYTES(0, data) parameters void name()
#define VALUE(type, name) uniform type name;
#define ARRAY(number, type, name) layout(std430, binding = number) buffer name##_block { type name[]; };
#define LOAD(name, at, size) load_##name(at, size)
#define STORE(name, at, size, bits) store_##name(at, size, bits)
#define INDEX uint
#define ATOMIC_ADD atomicAdd
#define ATOMIC_MIN atomicMin
#define NOT_UNROLLED [[dont_unroll]]
#define EXACT precise

// Not every device addresses less than a word. Threads then share words, and each flips only its own bits.
#define BYTES(number, name)                                                                             \
  ARRAY(number, uint, name)                                                                             \
  ulong load_##name(ulong at, uint size) {                                                              \
    const uint word = uint(at >> 2);                                                                    \
    if (size == 8) return packUint2x32(uvec2(name[word], name[word + 1]));                              \
    return ulong(name[word] >> 8 * (uint(at) & 3) & ~0u >> 32 - 8 * size);                              \
  }                                                                                                     \
  void store_##name(ulong at, uint size, ulong bits) {                                                  \
    const uint word = uint(at >> 2), shift = 8 * (uint(at) & 3);                                        \
    if (size < 4) atomicXor(name[word], (name[word] ^ uint(bits) << shift) & (1u << 8 * size) - 1 << shift); \
    if (size >= 4) name[word] = uint(bits);                                                             \
    if (size == 8) name[word + 1] = uint(bits >> 32);                                                   \
  }

// By the bits, since a driver may assume that all numbers are finite.
bool isfinite(float number) { return (floatBitsToUint(number) & 0x7f800000u) != 0x7f800000u; }

ulong ws_mul_hi(ulong a, ulong b) {
  const ulong a_low = a & 0xffffffffUL, b_low = b & 0xffffffffUL;
  const ulong middle = (a >> 32) * b_low + (a_low * b_low >> 32);
  return (a >> 32) * (b >> 32) + (middle >> 32) + (a_low * (b >> 32) + (middle & 0xffffffffUL) >> 32);
}

#include "fills.h"
#include "checks.h"

#if IN_PART(4)
ARRAY(0, uvec4, data) VALUE(uint, count) ARRAY(1, uint, findings)
void ws_evict() {
  uvec4 mixed = uvec4(0);
  FOR_EACH_INDEX(i, count) mixed |= data[i];
  if (mixed == uvec4(0)) findings[2] = 0;
}
#endif

#if IN_PART(7)
#define now_ns clockRealtimeEXT
#define ws_clock clockARB
#define WATCH_KERNEL ARRAY(0, uint, findings) VALUE(uint, duration_ns) void ws_watch()
#include "watch.h"
#endif
