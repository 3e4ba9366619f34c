// Without the tensor cores. Each thread makes one sum.
#include "warpsweep/portable.h"

WS_KERNEL void reference(ushort* c, const ushort* a, const ushort* b, uint m, uint n, uint k) {
  const size_t column = ws_global_id(0), row = ws_global_id(1);
  if (row >= m || column >= n) return;
  float sum = 0;
  for (uint i = 0; i < k; ++i) sum += __uint_as_float(a[row * k + i] << 16) * __uint_as_float(b[column * k + i] << 16);
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(c[row * n + column]) : "f"(sum));
}
