// How the kernels beside this file describe themselves to ../mutations.py.
// It numbers each BUG(name) and REWRITE(name), which is then true in one variant. Groups have GROUP threads.
#include "warpsweep/portable.h"

#define GROUP 64
#define KERNEL(name, threads) WS_KERNEL void name
#define IN(type, name, count, low, high) WS_GLOBAL const type* name
#define INOUT(type, name, count, low, high) WS_GLOBAL type* name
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

// Keeps the 11 leading bits, as a careless conversion would.
#define COARSE(x) ws_bits_float(ws_float_bits(x) & 0xffffe000u)
