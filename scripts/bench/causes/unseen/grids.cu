// Kernels whose grid suits the card badly.

// The electric potential of a periodic row of cells at probe points. The twin's smaller groups reach more SMs.
template <int CURED>
__global__ void probe_potential(float* __restrict__ potential, const float4* __restrict__ probes,
                                const float4* __restrict__ charges, int count, int images) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 p = probes[i];
  float sum = 0;
  for (int image = 0; image < images; ++image) {
    const float x = p.x + image;
#pragma unroll 8
    for (int k = 0; k < count; ++k) {
      const float4 c = charges[k];
      const float dx = c.x - x, dy = c.y - p.y, dz = c.z - p.z;
      sum += c.w * rsqrtf(dx * dx + dy * dy + dz * dz + 1e-3f);
    }
  }
  potential[i] = sum;
}

// Integrates a polynomial in each cell; a few cells need a fine rule. The twin splits every cell's points.
template <int CURED>
__global__ void adaptive_quadrature(float* __restrict__ partial, const float4* __restrict__ coefficients,
                                    const int* __restrict__ error_rank, int refined, int coarse, int fine) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int points = error_rank[blockIdx.x] < refined ? fine : coarse, share = points / gridDim.y;
  const float4 c = coefficients[i];
  const float h = 1.0f / points;
  float x = h * share * blockIdx.y, sum = 0;
#pragma unroll 8
  for (int k = 0; k < share; ++k) {
    sum += ((c.x * x + c.y) * x + c.z) * x + c.w;
    x += h;
  }
  partial[blockIdx.y * gridDim.x * blockDim.x + i] = sum * h;
}

// Normalises rows of 16 features to unit length. The twin puts 32 rows in a group.
template <int CURED>
__global__ void unit_rows(float* __restrict__ out, const float* __restrict__ in) {
  const int at = (blockIdx.x * blockDim.y + threadIdx.y) * 16 + threadIdx.x;
  const unsigned lanes = CURED ? ~0u : 0xffffu;
  const float v = in[at];
  float sum = v * v;
  for (int gap = 8; gap > 0; gap /= 2) sum += __shfl_xor_sync(lanes, sum, gap);
  out[at] = v * rsqrtf(sum + 1e-12f);
}
