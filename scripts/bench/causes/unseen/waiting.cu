// Kernels that wait: for atomics, barriers and dependent results.

// The update step of k-means in the plane. The twin gives each group sums of its own.
template <int CURED>
__global__ void centroid_sums(float* sums, const float2* __restrict__ points, const int* __restrict__ cluster) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float2 p = points[i];
  float* sum = sums + (CURED ? blockIdx.x * 32 : 0) + 4 * cluster[i];
  atomicAdd(sum, p.x);
  atomicAdd(sum + 1, p.y);
  atomicAdd(sum + 2, 1.0f);
}

// Relaxes independent tiles, a warp to a tile, in turns. The twin lets the warps work at once.
template <int CURED>
__global__ void tile_turns(float* field, float rate, int iterations, int sweeps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int warp = threadIdx.x / 32, warps = blockDim.x / 32;
  float u = field[i];
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (int turn = 0; turn < warps; ++turn) {
      if (turn == warp) {
        const float neighbour = __shfl_xor_sync(~0u, u, 1 + sweep % 31);
#pragma unroll 16
        for (int k = 0; k < iterations; ++k) u += rate * (neighbour - u * u * u);
      }
      if (!CURED) __syncthreads();
    }
  }
  field[i] = u;
}

// A running average of each pixel over video frames. The twin loads eight frames ahead.
template <int CURED>
__global__ void temporal_denoise(unsigned char* out, const unsigned char* video, int frames, int pixels) {
  constexpr int kAhead = CURED ? 8 : 1;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  int average = 0;
  for (int t = 0; t < frames; t += kAhead) {
    int sample[kAhead];
    for (int k = 0; k < kAhead; ++k) sample[k] = video[(t + k) * pixels + i];
    for (int k = 0; k < kAhead; ++k) {
      average = (3 * average + sample[k]) >> 2;
      out[(t + k) * pixels + i] = average;
    }
  }
}

// Walks a Markov chain whose 256 x 160 moves lie in shared memory. The twin shares the table among five warps.
template <int CURED>
__global__ void markov_walk(int* __restrict__ last, const unsigned* __restrict__ seeds, const uint4* __restrict__ moves,
                            int steps) {
  __shared__ uint4 table[2560];
#pragma unroll 8
  for (int k = threadIdx.x; k < 2560; k += blockDim.x) table[k] = moves[k];
  __syncthreads();
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned random = seeds[i], state = 0;
  for (int t = 0; t < steps; ++t) {
    random = random * 1664525u + 1013904223u;
    state = reinterpret_cast<const unsigned char*>(table)[__umulhi(random, 160) * 256 + state];
  }
  last[i] = state;
}
