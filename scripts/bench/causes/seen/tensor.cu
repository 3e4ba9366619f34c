// Kernels for the tensor cores.

#include <cuda_fp16.h>
#include <mma.h>

// A linear recurrent layer of 64 units, 16 rows to a warp. Both buffers are in fragment order.
template <int CURED>
__global__ void recurrent_layer(__half* state, const __half* weights, int steps) {
  const int lane = threadIdx.x % 32, warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  unsigned* rows = reinterpret_cast<unsigned*>(state) + warp * 512 + lane;
  uint2 w[32];
  unsigned h[16];
  for (int k = 0; k < 32; ++k) w[k] = reinterpret_cast<const uint2*>(weights)[k * 32 + lane];
  for (int k = 0; k < 16; ++k) h[k] = rows[k * 32];
  for (int t = 0; t < steps; ++t) {
    unsigned next[16] = {};
#pragma unroll
    for (int m = 0; m < 32; ++m) {
      const int k = m / 8 * 4, n = m % 8 * 2;
      asm("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3,%4,%5}, {%6,%7}, {%0,%1};"
          : "+r"(next[n]), "+r"(next[n + 1])
          : "r"(h[k]), "r"(h[k + 1]), "r"(h[k + 2]), "r"(h[k + 3]), "r"(w[m].x), "r"(w[m].y));
    }
    for (int k = 0; k < 16; ++k) h[k] = next[k];
  }
  for (int k = 0; k < 16; ++k) rows[k * 32] = h[k];
}

// A product of double matrices packed in 8 x 4 fragments; a warp makes 32 x 32 of it.
template <int CURED>
__global__ void __launch_bounds__(512)
    dgemm_packed(double* __restrict__ c, const double* __restrict__ a, const double* __restrict__ b, int n, int slabs) {
  using namespace nvcuda::wmma;
  const int row = blockIdx.y * 4 + threadIdx.y / 4, column = blockIdx.x * 4 + threadIdx.y % 4;
  fragment<accumulator, 8, 8, 4, double> sum[16];
  for (auto& tile : sum) fill_fragment(tile, 0.0);
#pragma unroll 2
  for (int k = 0; k < slabs; ++k) {
    fragment<matrix_a, 8, 8, 4, double, row_major> left[4];
    fragment<matrix_b, 8, 8, 4, double, col_major> right[4];
    for (int j = 0; j < 4; ++j) {
      load_matrix_sync(left[j], a + (row * slabs + k) * 128 + j * 32, 4);
      load_matrix_sync(right[j], b + (column * slabs + k) * 128 + j * 32, 4);
    }
#pragma unroll
    for (int j = 0; j < 16; ++j) mma_sync(sum[j], left[j / 4], right[j % 4], sum[j]);
  }
#pragma unroll
  for (int j = 0; j < 16; ++j) {
    store_matrix_sync(c + (row * 32 + j / 4 * 8) * n + column * 32 + j % 4 * 8, sum[j], n, mem_row_major);
  }
}
