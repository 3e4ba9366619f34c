// Kernels that lean on the L1, shared, constant and local memory.

// Sums absolute differences from a patch of 16 rows. The twin shares each load among eight outputs.
template <int CURED>
__global__ void patch_match(float* __restrict__ cost, const float* __restrict__ image, const float* __restrict__ patch,
                            int columns, int width, int pitch) {
  constexpr int kRows = CURED ? 8 : 1;
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = (blockIdx.y * blockDim.y + threadIdx.y) * kRows;
  float sum[kRows] = {};
  for (int dx = 0; dx < columns; ++dx) {
    float strip[15 + kRows];
#pragma unroll
    for (int k = 0; k < 15 + kRows; ++k) strip[k] = image[(y + k) * pitch + x + dx];
#pragma unroll
    for (int dy = 0; dy < 16; ++dy) {
      for (int r = 0; r < kRows; ++r) sum[r] += fabsf(strip[dy + r] - patch[dx * 16 + dy]);
    }
  }
  for (int r = 0; r < kRows; ++r) cost[(y + r) * width + x] = sum[r];
}

// The autocorrelation of audio frames, a lag to a thread.
template <int CURED>
__global__ void autocorrelation(float* __restrict__ out, const float* __restrict__ frames) {
  __shared__ float frame[1280];
  for (int k = threadIdx.x; k < 1280; k += 256) frame[k] = frames[blockIdx.x * 1280 + k];
  __syncthreads();
  const float* lagged = frame + threadIdx.x;
  float sum = 0;
#pragma unroll 32
  for (int t = 0; t < 1024; ++t) sum += frame[t] * lagged[t];
  out[blockIdx.x * 256 + threadIdx.x] = sum;
}

// Smooths short lines by repeated recursive passes, a line to a thread. The twin pads the lines.
template <int CURED>
__global__ void line_smooth(float* lines, float blend, int length, int passes) {
  __shared__ float tile[128][32 + CURED];
  float* own = lines + blockIdx.x * 4096;
  for (int k = threadIdx.x; k < 4096; k += 128) tile[k / 32][k % 32] = own[k];
  __syncthreads();
  float carry = 0;
  for (int pass = 0; pass < passes; ++pass) {
#pragma unroll 1
    for (int k = 0; k < length; ++k) {
      carry += blend * (tile[threadIdx.x][k] - carry);
      tile[threadIdx.x][k] = carry;
    }
  }
  __syncthreads();
  for (int k = threadIdx.x; k < 4096; k += 128) own[k] = tile[k / 32][k % 32];
}

// Skins vertices, each with eight equally weighted bones. The twin pads each bone's matrix.
template <int CURED>
__global__ void skin_vertices(float4* __restrict__ vertices, const uint2* __restrict__ joints,
                              const float4* __restrict__ matrices) {
  __shared__ float4 bones[256][4 + CURED];
  for (int k = threadIdx.x; k < 1024; k += blockDim.x) bones[k / 4][k % 4] = matrices[k];
  __syncthreads();
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 p = vertices[i];
  const uint2 ids = joints[i];
  float sum[3] = {};
#pragma unroll
  for (int k = 0; k < 8; ++k) {
    const int bone = (k < 4 ? ids.x : ids.y) >> (k % 4 * 8) & 255;
    for (int r = 0; r < 3; ++r) {
      const float4 m = bones[bone][r];
      sum[r] += m.x * p.x + m.y * p.y + m.z * p.z + m.w;
    }
  }
  vertices[i] = make_float4(sum[0] / 8, sum[1] / 8, sum[2] / 8, 1);
}

// Determinants of diagonally dominant matrices, one to a thread. The twin knows their size.
template <int CURED>
__global__ void small_determinant(float* __restrict__ out, const float* __restrict__ matrices, int size, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int n = CURED ? 8 : size;
  constexpr int kUnroll = CURED ? 8 : 1;
  float a[8][8], product = 1;
  for (int r = 0; r < n; ++r) {
    for (int c = 0; c < n; ++c) a[r][c] = matrices[(r * n + c) * count + i] + (r == c ? 8 : 0);
  }
#pragma unroll kUnroll
  for (int k = 0; k < n; ++k) {
    product *= a[k][k];
    for (int r = 0; r < n; ++r) {
      if (r <= k) continue;
      const float factor = __fdividef(a[r][k], a[k][k]);
      for (int c = 0; c < n; ++c) a[r][c] -= factor * a[k][c];
    }
  }
  out[i] = product;
}

__constant__ unsigned thresholds[256];

// Sends hashed features down a decision tree of depth 8. The twin reads the tree from global memory.
template <int CURED>
__global__ void tree_classify(int* __restrict__ votes, const unsigned* __restrict__ features,
                              const unsigned* __restrict__ global_thresholds, int rounds) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned* tree = CURED ? global_thresholds : thresholds;
  unsigned hash = features[i];
  int sum = 0;
  for (int round = 0; round < rounds; ++round) {
    int node = 1;
    for (int depth = 0; depth < 8; ++depth) {
      hash = hash * 1664525u + 1013904223u;
      node = 2 * node + (hash >> 24 > tree[node]);
    }
    sum += node - 256;
  }
  votes[i] = sum;
}
