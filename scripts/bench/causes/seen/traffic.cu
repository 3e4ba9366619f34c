// Kernels that move much data through DRAM or the L2.

// One step of the Adam optimiser.
template <int CURED>
__global__ void adam_step(float* __restrict__ weight, float* __restrict__ mean, float* __restrict__ variance,
                          const float* __restrict__ gradient, float rate, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float g = gradient[i];
  const float m = 0.9f * mean[i] + 0.1f * g;
  const float v = 0.999f * variance[i] + 0.001f * g * g;
  weight[i] -= rate * m * rsqrtf(v + 1e-8f);
  mean[i] = m;
  variance[i] = v;
}

// The backward pass of dropout. The twin keeps its mask in bytes.
template <int CURED>
__global__ void dropout_backward(float4* __restrict__ out, const float4* __restrict__ gradient,
                                 const float4* __restrict__ mask, const uchar4* __restrict__ byte_mask, float scale) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 g = gradient[i];
  float4 m;
  if (CURED) {
    const uchar4 b = byte_mask[i];
    m = make_float4(b.x, b.y, b.z, b.w);
  } else {
    m = mask[i];
  }
  out[i] = make_float4(g.x * m.x * scale, g.y * m.y * scale, g.z * m.z * scale, g.w * m.w * scale);
}

// A Jacobi sweep for Poisson's equation.
template <int CURED>
__global__ void jacobi_sweep(double* __restrict__ next, const double* __restrict__ field,
                             const double* __restrict__ source, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x == 0 || y == 0 || x >= width - 1 || y >= height - 1) return;
  const int at = y * width + x;
  const double around = field[at - 1] + field[at + 1] + field[at - width] + field[at + width];
  next[at] = 0.25 * (around - source[at]);
}

// A warp sums a bag of embedding rows. The twin's table holds pairs of 16-bit floats.
template <int CURED>
__global__ void embedding_bag(float4* __restrict__ out, const float4* __restrict__ table,
                              const uint2* __restrict__ packed, const int* __restrict__ ids, int bag_size) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int bag = i / 32, lane = i % 32;
  float4 sum = {};
#pragma unroll 8
  for (int k = 0; k < bag_size; ++k) {
    const int at = ids[bag * bag_size + k] * 32 + lane;
    float4 v;
    if (CURED) {
      const uint2 p = packed[at];
      v = make_float4(__uint_as_float(p.x << 16), __uint_as_float(p.x & 0xffff0000), __uint_as_float(p.y << 16),
                      __uint_as_float(p.y & 0xffff0000));
    } else {
      v = table[at];
    }
    sum.x += v.x, sum.y += v.y, sum.z += v.z, sum.w += v.w;
  }
  out[i] = sum;
}

// A matrix of 1024 columns times a batch of vectors, a warp to a row. The twin uses each row for four vectors.
template <int CURED>
__global__ void batched_matvec(float* __restrict__ out, const float4* __restrict__ matrix,
                               const float4* __restrict__ vectors, int rows) {
  constexpr int kVectors = CURED ? 4 : 1;
  const int row = blockIdx.x * blockDim.y + threadIdx.y, first = blockIdx.y * kVectors;
  float sum[kVectors] = {};
#pragma unroll
  for (int k = 0; k < 256; k += 32) {
    const float4 m = matrix[row * 256 + k + threadIdx.x];
    for (int j = 0; j < kVectors; ++j) {
      const float4 v = vectors[(first + j) * 256 + k + threadIdx.x];
      sum[j] += m.x * v.x + m.y * v.y + m.z * v.z + m.w * v.w;
    }
  }
  for (int j = 0; j < kVectors; ++j) {
    for (int gap = 16; gap > 0; gap /= 2) sum[j] += __shfl_xor_sync(~0u, sum[j], gap);
    if (threadIdx.x == 0) out[(first + j) * rows + row] = sum[j];
  }
}

// A transpose. The twin turns each tile in shared memory.
template <int CURED>
__global__ void transpose(float* __restrict__ out, const float* __restrict__ in, int n) {
  __shared__ float tile[32][33];
  const int x0 = blockIdx.x * 32, y0 = blockIdx.y * 32, x = threadIdx.x;
  for (int k = 0; k < 4; ++k) {
    const int y = threadIdx.y + 8 * k;
    const float v = in[(y0 + y) * n + x0 + x];
    if (CURED) {
      tile[y][x] = v;
    } else {
      out[(x0 + x) * n + y0 + y] = v;
    }
  }
  if (!CURED) return;
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += 8) out[(x0 + y) * n + y0 + x] = tile[x][y];
}

// Each edge fetches its source's rank. The twin's edges are sorted by source.
template <int CURED>
__global__ void edge_gather(float* __restrict__ message, const float* __restrict__ rank,
                            const int* __restrict__ shuffled, const int* __restrict__ sorted, float damping,
                            int edges) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= edges) return;
  const int source = CURED ? sorted[i] : shuffled[i];
  message[i] = damping * rank[source];
}

// A banded CSR matrix times a vector; row r starts at 64 r + shift[r]. The twin gives a row 16 lanes.
template <int CURED>
__global__ void csr_spmv(float* __restrict__ y, const int* __restrict__ shift, const int* __restrict__ diagonal,
                         const float* __restrict__ value, const float* __restrict__ x) {
  constexpr int kLanes = CURED ? 16 : 1;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = i / kLanes, lane = i % kLanes;
  const int begin = 64 * row + shift[row], end = 64 * (row + 1) + shift[row + 1];
  float sum = 0;
  for (int k = begin + lane; k < end; k += kLanes) sum += value[k] * x[row + diagonal[k]];
  for (int gap = kLanes / 2; gap > 0; gap /= 2) sum += __shfl_xor_sync(~0u, sum, gap);
  if (lane == 0) y[row] = sum;
}
