// Kernels whose grid suits the card badly.

// Partial sums of squares, a group to a channel. The twin cuts each channel into slices.
template <int CURED>
__global__ void channel_energy(float* __restrict__ partial, const float4* __restrict__ in, int length) {
  constexpr int kSlices = CURED ? 32 : 1;
  float sum = 0;
#pragma unroll 4
  for (int k = blockIdx.y * 1024 + threadIdx.x; k < length; k += kSlices * 1024) {
    const float4 v = in[blockIdx.x * length + k];
    sum += v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;
  }
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_xor_sync(~0u, sum, gap);
  if (threadIdx.x % 32 == 0) partial[(blockIdx.x * gridDim.y + blockIdx.y) * 32 + threadIdx.x / 32] = sum;
}

// An ensemble of Van der Pol oscillators. The twin's groups are small enough to spread evenly.
template <int CURED>
__global__ void van_der_pol(float2* state, float dt, int steps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float2 s = state[i];
#pragma unroll 16
  for (int t = 0; t < steps; ++t) {
    s.y += dt * ((1 - s.x * s.x) * s.y - s.x);
    s.x += dt * s.y;
  }
  state[i] = s;
}

// Sums posting lists whose lengths follow Zipf's law, a group to a list. The twin cuts each list into slices.
template <int CURED>
__global__ void posting_sums(float* __restrict__ partial, const float* __restrict__ scores,
                             const int* __restrict__ first_line, const int* __restrict__ rank, int longest) {
  constexpr int kSlices = CURED ? 16 : 1;
  const float* list = scores + 32 * first_line[blockIdx.x];
  const int length = longest / (rank[blockIdx.x] + 1);
  float sum = 0;
#pragma unroll 8
  for (int k = blockIdx.y * 256 + threadIdx.x; k < length; k += kSlices * 256) sum += list[k];
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_xor_sync(~0u, sum, gap);
  if (threadIdx.x % 32 == 0) partial[(blockIdx.x * gridDim.y + blockIdx.y) * 8 + threadIdx.x / 32] = sum;
}

// Quantises activations to bytes. The twin's groups are larger.
template <int CURED>
__global__ void quantise(unsigned char* __restrict__ out, const float* __restrict__ in, float scale, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float level = fminf(fmaxf(in[i] * scale, 0), 255);
  out[i] = static_cast<unsigned char>(level + 0.5f);
}

// One level of a breadth-first search, a warp to a vertex. The twin puts 16 vertices in a group.
template <int CURED>
__global__ void frontier_expand(int* __restrict__ reached, const int* __restrict__ level,
                                const int* __restrict__ neighbours, int current) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int vertex = i / 32;
  if (level[vertex] != current) return;
  const int neighbour = neighbours[i];
  if (level[neighbour] > current) reached[neighbour] = 1;
}

// Sets each layer's learning rate during the warm-up.
template <int CURED>
__global__ void warm_up_rates(float* rates, float peak, int step, int warm_up_steps, int layers) {
  const int layer = threadIdx.x;
  if (layer >= layers) return;
  const float progress = fminf(1, __fdividef(step, warm_up_steps));
  rates[layer] = peak * progress * (1 - 0.01f * layer);
}
