// How the kernels beside this file describe themselves to ../mutations.py.
// It numbers each BUG(name) and REWRITE(name), which is then true in one variant. Groups have GROUP threads.
#include "warpsweep/portable.h"

#define GROUP 64
#define KERNEL(name, threads) WS_KERNEL void name
#define IN(type, name, count, low, high) WS_GLOBAL const type* name
#define INOUT(type, name, count, low, high) WS_GLOBAL type* name
// The config leaves the fill of these two to warpsweep.
#define ANY_IN(type, name, count) WS_GLOBAL const type* name
#define ANY_INOUT(type, name, count) WS_GLOBAL type* name
#define OUT(type, name, count) WS_GLOBAL type* name
#define ZEROED(type, name, count) WS_GLOBAL type* name
#define FOLDED(type, name, count, reduce) WS_GLOBAL type* name

#define ID ((int)ws_global_id(0))
#define LANE ((int)ws_local_id(0))
#define GROUP_ID ((int)ws_group_id(0))
#define FOR(i, count) for (int i = 0; i < (count); ++i)
#define CLAMP(x, low, high) min(max(x, low), high)

#ifdef WS_CUDA
#include <cuda_fp16.h>
typedef signed char int8;
#define LOAD_HALF(array, i) __half2float(array[i])
#define STORE_HALF(array, i, x) (array[i] = __float2half(x))
#define AS_HALF(x) __half2float(__float2half(x))
#else
#define int8 char
#define LOAD_HALF(array, i) vload_half(i, array)
#define STORE_HALF(array, i, x) vstore_half(x, i, array)
WS_FUNCTION float AS_HALF(float x) {
  ushort bits;
  vstore_half(x, 0, (half*)&bits);
  return vload_half(0, (half*)&bits);
}
#endif

#define bf16 ushort
#define LOAD_BF16(array, i) ws_bits_float((uint)array[i] << 16)
#define STORE_BF16(array, i, x) (array[i] = ws_float_bits(AS_BF16(x)) >> 16)
WS_FUNCTION float AS_BF16(float x) {
  const uint bits = ws_float_bits(x);
  return ws_bits_float((bits + 0x7fff + (bits >> 16 & 1)) & 0xffff0000u);
}

// Keeps the 11 leading bits, as a careless conversion would.
#define COARSE(x) ws_bits_float(ws_float_bits(x) & 0xffffe000u)
