// The same results by other means: a flat index, and no tiles.
#include "warpsweep/portable.h"

#define FOR_EACH_POINT(i) for (size_t i = (size_t)ws_group_id(0) * n + ws_local_id(0); i < (size_t)(ws_group_id(0) + 1) * n; i += ws_local_size(0))

WS_KERNEL void copy(WS_GLOBAL float* out, WS_GLOBAL const float* in, uint n) {
  FOR_EACH_POINT(i) out[i] = in[i];
}

WS_KERNEL void add(WS_GLOBAL float* out, WS_GLOBAL const float* a, WS_GLOBAL const float* b, uint n) {
  FOR_EACH_POINT(i) out[i] = a[i] + b[i];
}

WS_KERNEL void stencil(WS_GLOBAL float* out, WS_GLOBAL const float* in, uint n) {
  FOR_EACH_POINT(i) {
    const size_t x = i % n, y = i / n;
    out[i] = (in[i] + in[i - (x != 0)] + in[i + (x != n - 1)] + in[i - (y != 0) * n] + in[i + (y != n - 1) * n]) / 5;
  }
}

WS_KERNEL void transpose_image(WS_GLOBAL float* out, WS_GLOBAL const float* in, uint n) {
  FOR_EACH_POINT(i) out[i] = in[i % n * n + i / n];
}
