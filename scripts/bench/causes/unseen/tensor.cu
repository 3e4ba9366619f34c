// Kernels for the tensor cores.

#include <cuda_bf16.h>

// Euler steps of linear systems with 64 states, 16 systems to a warp. Both buffers are in fragment order.
template <int CURED>
__global__ void state_space(float4* __restrict__ state, const float4* __restrict__ transition, int steps) {
  const int lane = threadIdx.x % 32, warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  const auto pack = [](float4 v) {
    const __nv_bfloat162 low = __floats2bfloat162_rn(v.x, v.y), high = __floats2bfloat162_rn(v.z, v.w);
    return make_uint2(reinterpret_cast<const unsigned&>(low), reinterpret_cast<const unsigned&>(high));
  };
  uint2 w[32], a[8];
  float4 x[8];
#pragma unroll
  for (int k = 0; k < 32; ++k) w[k] = pack(transition[k * 32 + lane]);
  for (int k = 0; k < 8; ++k) x[k] = state[(warp * 8 + k) * 32 + lane];
  for (int t = 0; t < steps; ++t) {
    for (int k = 0; k < 8; ++k) a[k] = pack(x[k]);
#pragma unroll
    for (int m = 0; m < 32; ++m) {
      const int k = m / 8 * 2;
      float4& d = x[m % 8];
      asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
          : "+f"(d.x), "+f"(d.y), "+f"(d.z), "+f"(d.w)
          : "r"(a[k].x), "r"(a[k].y), "r"(a[k + 1].x), "r"(a[k + 1].y), "r"(w[m].x), "r"(w[m].y));
    }
  }
  for (int k = 0; k < 8; ++k) state[(warp * 8 + k) * 32 + lane] = x[k];
}
