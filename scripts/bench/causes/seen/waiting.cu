// Kernels that wait: for atomics, barriers and dependent results.

// The squared error of a prediction. The twin sums each warp first.
template <int CURED>
__global__ void squared_error(float* total, const float* __restrict__ predicted, const float* __restrict__ target,
                              int n) {
  float sum = 0;
  for (int k = blockIdx.x * blockDim.x + threadIdx.x; k < n; k += gridDim.x * blockDim.x) {
    const float error = predicted[k] - target[k];
    sum += error * error;
  }
  if (CURED) {
    for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_xor_sync(~0u, sum, gap);
  }
  if (!CURED || threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

// Sums intensities by label, where two labels cover the image. The twin gives each lane counters of its own.
template <int CURED>
__global__ void label_sums(unsigned* __restrict__ partial, const uchar4* __restrict__ labels,
                           const uchar4* __restrict__ image, int n) {
  constexpr int kCopies = CURED ? 32 : 1;
  __shared__ unsigned sums[64 * kCopies];
  for (int k = threadIdx.x; k < 64 * kCopies; k += blockDim.x) sums[k] = 0;
  __syncthreads();
  unsigned* own = sums + threadIdx.x % kCopies;
  for (int k = blockIdx.x * blockDim.x + threadIdx.x; k < n; k += gridDim.x * blockDim.x) {
    const uchar4 label = labels[k], pixel = image[k];
    atomicAdd(own + label.x * kCopies, pixel.x);
    atomicAdd(own + label.y * kCopies, pixel.y);
    atomicAdd(own + label.z * kCopies, pixel.z);
    atomicAdd(own + label.w * kCopies, pixel.w);
  }
  __syncthreads();
  if (threadIdx.x >= 64) return;
  unsigned total = 0;
  for (int k = 0; k < kCopies; ++k) total += sums[threadIdx.x * kCopies + (k + threadIdx.x) % kCopies];
  partial[blockIdx.x * 64 + threadIdx.x] = total;
}

// A histogram of grey levels. The twin counts in shared memory first.
template <int CURED>
__global__ void grey_histogram(unsigned* bins, const unsigned char* __restrict__ image, int n) {
  __shared__ unsigned own[256];
  if (CURED) {
    if (threadIdx.x < 256) own[threadIdx.x] = 0;
    __syncthreads();
  }
  for (int k = blockIdx.x * blockDim.x + threadIdx.x; k < n; k += gridDim.x * blockDim.x) {
    atomicAdd((CURED ? own : bins) + image[k], 1);
  }
  if (CURED) {
    __syncthreads();
    if (threadIdx.x < 256) atomicAdd(bins + threadIdx.x, own[threadIdx.x]);
  }
}

// Reaction and transport on rings of 32 cells; a rare stiff step takes many substeps. The twin waits by the warp.
template <int CURED>
__global__ void stiff_rings(float* __restrict__ field, const unsigned* __restrict__ seeds, float dt, int steps) {
  __shared__ float cells[2][1024];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int upwind = (threadIdx.x & ~31) | ((threadIdx.x + 1) & 31);
  unsigned state = seeds[i / 32];
  float u = field[i];
  for (int t = 0; t < steps; ++t) {
    state = state * 1664525u + 1013904223u;
    const int substeps = state >> 26 == 0 ? 512 : 1;
    for (int k = 0; k < substeps; ++k) u += dt * (u - u * u);
    cells[t & 1][threadIdx.x] = u;
    CURED ? __syncwarp() : __syncthreads();
    u = 0.5f * (u + cells[t & 1][upwind]);
  }
  field[i] = u;
}

// Replicator dynamics: shares grow by fitness and are normalised again. The twin sums with two barriers.
template <int CURED>
__global__ void replicator(float* __restrict__ share, const float* __restrict__ fitness, int steps) {
  __shared__ float part[1024];
  const int t = threadIdx.x, i = blockIdx.x * 1024 + t;
  const float growth = 1 + 0.01f * fitness[i];
  float x = share[i];
  for (int step = 0; step < steps; ++step) {
    x *= growth;
    float total = x;
    if (CURED) {
      for (int gap = 16; gap > 0; gap /= 2) total += __shfl_xor_sync(~0u, total, gap);
      if (t % 32 == 0) part[t / 32] = total;
    } else {
      part[t] = x;
    }
    __syncthreads();
    if (CURED) {
      total = part[t % 32];
      for (int gap = 16; gap > 0; gap /= 2) total += __shfl_xor_sync(~0u, total, gap);
    } else {
      for (int gap = 512; gap > 0; gap /= 2) {
        if (t < gap) part[t] += part[t + gap];
        __syncthreads();
      }
      total = part[0];
    }
    __syncthreads();
    x = __fdividef(x, total);
  }
  share[i] = x;
}

// Adds a bias and rectifies, in rows of 64. The twin asks only for the shared memory that it uses.
template <int CURED>
__global__ void bias_relu(float* out, const float* in, const float* bias, int rows) {
  extern __shared__ float staged[];
  staged[threadIdx.x] = bias[threadIdx.x];
  __syncthreads();
  for (int r = 0; r < rows; ++r) {
    const int at = (blockIdx.x * rows + r) * 64 + threadIdx.x;
    out[at] = fmaxf(in[at] + staged[threadIdx.x], 0);
  }
}

// A warp sums a linked list of 32-byte pages. The twin reads the pages' numbers from a table.
template <int CURED>
__global__ void page_walk(unsigned* __restrict__ out, const int* __restrict__ next,
                          const unsigned char* __restrict__ pages, int hops) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int list = i / 32, lane = i % 32;
  int page = list;
  unsigned sum = 0;
#pragma unroll 8
  for (int hop = 0; hop < hops; ++hop) {
    page = next[CURED ? list * hops + hop : page];
    sum += pages[page * 32 + lane];
  }
  out[i] = sum;
}

// A warp seeks the end token of a sequence. The twin makes eight loads before it looks.
template <int CURED>
__global__ void sequence_length(int* __restrict__ length, const unsigned short* __restrict__ tokens, int capacity) {
  constexpr int kLoads = CURED ? 8 : 1;
  const int lane = threadIdx.x % 32, sequence = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  int end = capacity;
  for (int base = 0; base < capacity; base += 32 * kLoads) {
    for (int k = 0; k < kLoads; ++k) {
      const int at = base + 32 * k + lane;
      if (tokens[sequence * capacity + at] == 0) end = min(end, at);
    }
    if (__any_sync(~0u, end < capacity)) break;
  }
  end = __reduce_min_sync(~0u, end);
  if (lane == 0) length[sequence] = end;
}
