// Plain kernels whose best shapes lie far apart.
#include "warpsweep/portable.h"

#define KERNEL(name) WS_KERNEL void name(WS_GLOBAL float* out, WS_GLOBAL const float* in, int n)
#define AT_X_Y const int x = ws_global_id(0), y = ws_global_id(1); if (x >= n || y >= n) return
#define AT(x, y) in[min(max(y, 0), n - 1) * n + min(max(x, 0), n - 1)]

KERNEL(scale) {
  const int i = ws_global_id(0);
  if (i < n * n) out[i] = 2 * in[i];
}

KERNEL(gather) {
  const uint i = ws_global_id(0);
  if (i < n * n) out[i] = in[i * 2654435761u % (n * n)];
}

KERNEL(copy) { AT_X_Y; out[y * n + x] = in[y * n + x]; }
KERNEL(copy_by_columns) { AT_X_Y; out[x * n + y] = in[x * n + y]; }
KERNEL(transpose) { AT_X_Y; out[x * n + y] = in[y * n + x]; }
KERNEL(rotate) { AT_X_Y; out[y * n + x] = AT((4 * x + 3 * y) / 5 - n / 5, (4 * y - 3 * x) / 5 + 2 * n / 5); }

KERNEL(blur) {
  AT_X_Y;
  float sum = 0;
  for (int k = 0; k < 25; ++k) sum += AT(x + k % 5 - 2, y + k / 5 - 2);
  out[y * n + x] = sum;
}

KERNEL(product) {
  AT_X_Y;
  float sum = 0;
  for (int k = 0; k < 64; ++k) sum += in[x * 64 + k] * in[k * n + y];
  out[x * n + y] = sum;
}

KERNEL(escape) {
  AT_X_Y;
  const float a = 3.0f * x / n - 2, b = 2.0f * y / n - 1;
  float u = 0, v = 0;
  int steps = 0;
  for (; steps < 100 && u * u + v * v < 4; ++steps) {
    const float next = u * u - v * v + a;
    v = 2 * u * v + b, u = next;
  }
  out[y * n + x] = steps;
}

KERNEL(volume) {
  const int x = ws_global_id(0), y = ws_global_id(1), z = ws_global_id(2), i = (z * 256 + y) * 256 + x, last = n * n - 1;
  if (max(x, max(y, z)) < 256)
    out[i] = in[i] + in[min(i + 256, last)] + in[max(i - 256, 0)] + in[min(i + 65536, last)] + in[max(i - 65536, 0)];
}
