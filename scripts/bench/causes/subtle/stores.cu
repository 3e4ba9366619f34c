// Kernels whose stores to global memory are scattered.

// Draws the numbers of points into a picking buffer of 8 MB. The twin's points come in scan order, with a small jitter.
template <int CURED>
__global__ void pick_buffer(int* __restrict__ owner, const ushort2* __restrict__ points, int width, int height) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const ushort2 p = points[i];
  const int x = (CURED ? i / 4 + p.x % 4 : p.x) & (width - 1), y = (CURED ? i / 8192 : p.y) & (height - 1);
  owner[y * width + x] = i;
}

// Expands pruned weights into a dense array of 256 MB. The twin's weights were pruned in runs of 32.
template <int CURED>
__global__ void expand_pruned(float* __restrict__ dense, const signed char* __restrict__ kept,
                              const int* __restrict__ position, float scale) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int at = CURED ? (position[i / 32] & ~31) + i % 32 : position[i];
  dense[at] = scale * kept[i];
}

// Records simulated prices, a path to a thread. The twin stores them day by day.
template <int CURED>
__global__ void price_paths(float* __restrict__ prices, const unsigned* __restrict__ seeds, float volatility, int days,
                            int paths) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned random = seeds[i];
  float price = 100;
  for (int day = 0; day < days; ++day) {
    random = random * 1664525u + 1013904223u;
    price *= random >> 31 ? 1 + volatility : 1 - volatility;
    prices[CURED ? day * paths + i : i * days + day] = price;
  }
}

// Turns a square grey image by a quarter. The twin turns each tile in shared memory.
template <int CURED>
__global__ void rotate_grey(unsigned char* __restrict__ out, const unsigned char* __restrict__ in, int side) {
  const int left = blockIdx.x * 32, top = blockIdx.y * 32, lane = threadIdx.x;
  unsigned char pixel[8];
  for (int k = 0; k < 8; ++k) pixel[k] = in[(top + 4 * k + threadIdx.y) * side + left + lane];
  if (CURED) {
    __shared__ unsigned char tile[32][36];
    for (int k = 0; k < 8; ++k) tile[4 * k + threadIdx.y][lane] = pixel[k];
    __syncthreads();
    for (int k = 0; k < 8; ++k) {
      const int column = 4 * k + threadIdx.y;
      out[(side - 1 - left - column) * side + top + lane] = tile[lane][column];
    }
  } else {
    for (int k = 0; k < 8; ++k) out[(side - 1 - left - lane) * side + top + 4 * k + threadIdx.y] = pixel[k];
  }
}

// Resets three of the 12 fields of each ray before a bounce. The twin stores each field as an array.
template <int CURED>
__global__ void reset_rays(float* __restrict__ rays, const float* __restrict__ reach, float epsilon, int n) {
  constexpr int kFields = 12, kNear = 3, kFar = 7, kHit = 11;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const auto field = [&](int f) -> float& { return rays[CURED ? f * n + i : i * kFields + f]; };
  field(kNear) = epsilon;
  field(kFar) = reach[i];
  field(kHit) = -1;
}
