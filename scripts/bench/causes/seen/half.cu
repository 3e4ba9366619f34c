// Arithmetic in half precision.

#include <cuda_fp16.h>

// Logistic growth in half precision. The twin packs two cells into each instruction.
template <int CURED>
__global__ void logistic_growth(__half* __restrict__ out, const __half* __restrict__ in, float rate, int steps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (CURED) {
    const __half2 r = __float2half2_rn(rate);
    __half2 x = reinterpret_cast<const __half2*>(in)[i];
#pragma unroll 32
    for (int t = 0; t < steps; ++t) x = __hfma2(r, __hfma2(-x, x, x), x);
    reinterpret_cast<__half2*>(out)[i] = x;
  } else {
    const __half r = __float2half(rate);
    __half x = in[i];
#pragma unroll 32
    for (int t = 0; t < steps; ++t) x = __hfma(r, __hfma(-x, x, x), x);
    out[i] = x;
  }
}
