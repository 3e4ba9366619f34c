// Kernels that lean on the L1, shared, constant and local memory.

// A FIR filter. The twin makes four outputs from each wide load.
template <int CURED>
__global__ void fir_filter(float* __restrict__ out, const float* __restrict__ signal, const float* __restrict__ weight,
                           int taps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum[4] = {};
  if (CURED) {
    const float4* wide = reinterpret_cast<const float4*>(signal) + i;
    float4 a = wide[0];
    for (int k = 0; k < taps / 4; ++k) {
      const float4 b = wide[k + 1], w = reinterpret_cast<const float4*>(weight)[k];
      const float s[] = {a.x, a.y, a.z, a.w, b.x, b.y, b.z};
      for (int j = 0; j < 4; ++j) sum[j] = sum[j] + w.x * s[j] + w.y * s[j + 1] + w.z * s[j + 2] + w.w * s[j + 3];
      a = b;
    }
    reinterpret_cast<float4*>(out)[i] = make_float4(sum[0], sum[1], sum[2], sum[3]);
  } else {
    for (int k = 0; k < taps; ++k) sum[0] += weight[k] * signal[i + k];
    out[i] = sum[0];
  }
}

// A matrix product straight from global memory. The twin keeps 4 x 4 sums in registers.
template <int CURED>
__global__ void matmul_direct(float* __restrict__ c, const float* __restrict__ a, const float* __restrict__ b, int n,
                              int depth) {
  constexpr int kSide = CURED ? 4 : 1;
  const int x = blockIdx.x * 32 * kSide + threadIdx.x, y = (blockIdx.y * blockDim.y + threadIdx.y) * kSide;
  float sum[kSide][kSide] = {};
#pragma unroll 8
  for (int k = 0; k < depth; ++k) {
    for (int r = 0; r < kSide; ++r) {
      for (int s = 0; s < kSide; ++s) sum[r][s] += a[(y + r) * depth + k] * b[k * n + x + 32 * s];
    }
  }
  for (int r = 0; r < kSide; ++r) {
    for (int s = 0; s < kSide; ++s) c[(y + r) * n + x + 32 * s] = sum[r][s];
  }
}

// A matrix product in tiles of 32 x 32. The twin keeps eight sums in each thread.
template <int CURED>
__global__ void matmul_tiled(float* __restrict__ c, const float* __restrict__ a, const float* __restrict__ b, int n) {
  constexpr int kRows = CURED ? 8 : 1;
  __shared__ float left[32][32], right[32][32];
  const int tx = threadIdx.x, ty = threadIdx.y * kRows, x = blockIdx.x * 32 + tx, y = blockIdx.y * 32 + ty;
  float sum[kRows] = {};
  for (int base = 0; base < n; base += 32) {
    for (int r = 0; r < kRows; ++r) {
      left[ty + r][tx] = a[(y + r) * n + base + tx];
      right[ty + r][tx] = b[(base + ty + r) * n + x];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 32; ++k) {
      for (int r = 0; r < kRows; ++r) sum[r] += left[ty + r][k] * right[k][tx];
    }
    __syncthreads();
  }
  for (int r = 0; r < kRows; ++r) c[(y + r) * n + x] = sum[r];
}

// A 13 x 13 box blur of a padded image. The twin shares each read among four rows.
template <int CURED>
__global__ void box_blur(float* __restrict__ out, const float* __restrict__ image, int width, int pitch) {
  constexpr int kRows = CURED ? 4 : 1;
  __shared__ float tile[28][44];
  const int x0 = blockIdx.x * 32, y0 = blockIdx.y * 16, x = threadIdx.x, y = threadIdx.y * kRows;
  for (int k = threadIdx.y * 32 + x; k < 28 * 44; k += 512 / kRows) {
    tile[k / 44][k % 44] = image[(y0 + k / 44) * pitch + x0 + k % 44];
  }
  __syncthreads();
  float sum[kRows] = {};
#pragma unroll
  for (int dy = 0; dy < 12 + kRows; ++dy) {
    float line = 0;
    for (int dx = 0; dx < 13; ++dx) line += tile[y + dy][x + dx];
    for (int r = 0; r < kRows; ++r) {
      if (dy >= r && dy < r + 13) sum[r] += line;
    }
  }
  for (int r = 0; r < kRows; ++r) out[(y0 + y + r) * width + x0 + x] = sum[r] * (1.0f / 169);
}

// Squared distances between two sets of points with 32 features. The twin pads a tile's rows.
template <int CURED>
__global__ void pairwise_distance(float* __restrict__ out, const float* __restrict__ a, const float* __restrict__ b,
                                  int n) {
  __shared__ float left[32][32], right[32][32 + CURED];
  const int x = threadIdx.x;
  for (int y = threadIdx.y; y < 32; y += 8) {
    left[y][x] = a[(blockIdx.y * 32 + y) * 32 + x];
    right[y][x] = b[(blockIdx.x * 32 + y) * 32 + x];
  }
  __syncthreads();
  float sum[4] = {};
#pragma unroll
  for (int k = 0; k < 32; ++k) {
    for (int r = 0; r < 4; ++r) {
      const float d = left[threadIdx.y + 8 * r][k] - right[x][k];
      sum[r] += d * d;
    }
  }
  for (int r = 0; r < 4; ++r) out[(blockIdx.y * 32 + threadIdx.y + 8 * r) * n + blockIdx.x * 32 + x] = sum[r];
}

// Sums vector-quantised features. The twin keeps eight interleaved copies of the codebook.
template <int CURED>
__global__ void codebook_pool(float4* __restrict__ out, const unsigned* __restrict__ codes,
                              const float4* __restrict__ codebook, int words, int n) {
  constexpr int kCopies = CURED ? 8 : 1;
  __shared__ float4 book[256 * kCopies];
  for (int k = threadIdx.x; k < 256 * kCopies; k += blockDim.x) book[k] = codebook[k / kCopies];
  __syncthreads();
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 sum = {};
#pragma unroll 4
  for (int w = 0; w < words; ++w) {
    const unsigned word = codes[w * n + i];
    for (int shift = 0; shift < 32; shift += 8) {
      const float4 v = book[(word >> shift & 255) * kCopies + threadIdx.x % kCopies];
      sum.x += v.x, sum.y += v.y, sum.z += v.z, sum.w += v.w;
    }
  }
  out[i] = sum;
}

// The energy of a comb filter with two echoes, a channel to a thread. The twin pads each delay line.
template <int CURED>
__global__ void comb_filter(double* __restrict__ energy, const double* __restrict__ in, double gain, int near, int far,
                            int samples, int channels) {
  __shared__ double lines[128][16 + CURED];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  double* ring = lines[threadIdx.x];
  for (int k = 0; k < 16; ++k) ring[k] = 0;
  double sum = 0;
#pragma unroll 8
  for (int t = 0; t < samples; ++t) {
    const double y = in[t * channels + i] + gain * (ring[(t - near) & 15] + ring[(t - far) & 15]);
    ring[t & 15] = y;
    sum += y * y;
  }
  energy[i] = sum;
}

// The most frequent of 32 classes among each pixel's votes. The twin counts in shared memory.
template <int CURED>
__global__ void majority_vote(int* __restrict__ winner, const unsigned char* __restrict__ votes, int voters, int n) {
  __shared__ int columns[32][128];
  int own[32];
  const auto count = [&](int label) -> int& { return CURED ? columns[label][threadIdx.x] : own[label]; };
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int label = 0; label < 32; ++label) count(label) = 0;
#pragma unroll 8
  for (int k = 0; k < voters; ++k) ++count(votes[k * n + i]);
  int best = 0;
  for (int label = 0; label < 32; ++label) best = max(best, count(label) * 32 + label);
  winner[i] = best % 32;
}

// Heat spreads along a rod of 48 cells in each thread. The twin's launch bounds leave it enough registers.
template <int CURED>
__global__ void __launch_bounds__(256, CURED ? 3 : 8)
    rod_ensemble(float* __restrict__ energy, const float* __restrict__ start, float rate, int steps, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float cell[48];
#pragma unroll
  for (int k = 0; k < 48; ++k) cell[k] = start[k * n + i];
#pragma unroll 1
  for (int t = 0; t < steps; ++t) {
#pragma unroll
    for (int k = 0; k < 48; ++k) cell[k] += rate * (cell[(k + 47) % 48] + cell[(k + 1) % 48] - 2 * cell[k]);
  }
  float sum = 0;
#pragma unroll
  for (int k = 0; k < 48; ++k) sum += cell[k] * cell[k];
  energy[i] = sum;
}

// Dynamic time warping of short patterns against one series. The twin knows the patterns' length.
template <int CURED>
__global__ void time_warp(float* __restrict__ distance, const float* __restrict__ patterns,
                          const float* __restrict__ series, int pattern_length, int samples, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int length = CURED ? 16 : pattern_length;
  float pattern[16], cost[16];
  for (int k = 0; k < length; ++k) pattern[k] = patterns[k * n + i], cost[k] = 1e9f;
  for (int t = 0; t < samples; ++t) {
    const float sample = series[t];
    float diagonal = 0, left = 0;
    for (int k = 0; k < length; ++k) {
      const float above = cost[k];
      left = fabsf(pattern[k] - sample) + fminf(left, fminf(above, diagonal));
      cost[k] = left;
      diagonal = above;
    }
  }
  distance[i] = cost[length - 1];
}

__constant__ unsigned tone_table[256];

// A tone curve for 8-bit pixels. The twin reads its table from global memory.
template <int CURED>
__global__ void tone_curve(uchar4* __restrict__ out, const uchar4* __restrict__ in,
                           const unsigned* __restrict__ global_table) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned* table = CURED ? global_table : tone_table;
  const uchar4 pixel = in[i];
  out[i] = make_uchar4(table[pixel.x], table[pixel.y], table[pixel.z], table[pixel.w]);
}

__constant__ float calibration[128];

// A cubic calibration for each of 32 interleaved channels. The twin reads the coefficients from global memory.
template <int CURED>
__global__ void channel_calibrate(float* __restrict__ out, const float* __restrict__ raw,
                                  const float* __restrict__ global_calibration, int channels) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float* coefficient = CURED ? global_calibration : calibration;
  const int channel = i & (channels - 1);
  const float x = raw[i];
  float y = 0;
  for (int power = 3; power >= 0; --power) y = y * x + coefficient[power * channels + channel];
  out[i] = y;
}
