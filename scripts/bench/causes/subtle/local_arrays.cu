// Kernels whose private data lands in local memory.

// Shuffles eight ranks again and again, and counts those left in place. The twin packs them into one word.
template <int CURED>
__global__ void shuffle_trials(int* __restrict__ matches, const unsigned* __restrict__ seeds, int trials) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned random = seeds[i], packed = 0x76543210u;
  int rank[8], count = 0;
  for (int k = 0; k < 8; ++k) rank[k] = k;
  for (int t = 0; t < trials; ++t) {
#pragma unroll
    for (int k = 7; k > 0; --k) {
      random = random * 1664525u + 1013904223u;
      const int other = __umulhi(random, k + 1);
      int drawn;
      if (CURED) {
        drawn = packed >> 4 * other & 15;
        const unsigned change = drawn ^ (packed >> 4 * k & 15);
        packed ^= change << 4 * other ^ change << 4 * k;
      } else {
        drawn = rank[other];
        rank[other] = rank[k];
        rank[k] = drawn;
      }
      count += drawn == k;
    }
  }
  matches[i] = count;
}

// Builds the table of 256 bytes for gradient noise from each seed, and samples it. The twin builds it in shared memory.
template <int CURED>
__global__ void noise_tables(unsigned* __restrict__ out, const unsigned* __restrict__ seeds) {
  __shared__ unsigned char tables[CURED ? 64 : 1][128][4];
  unsigned char own[256];
  const auto table = [&](unsigned k) -> unsigned char& { return CURED ? tables[k / 4][threadIdx.x][k % 4] : own[k]; };
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned random = seeds[i], sum = 0;
#pragma unroll 4
  for (unsigned k = 0; k < 256; ++k) table(k) = k;
#pragma unroll 4
  for (unsigned k = 0; k < 256; ++k) {
    random = random * 1664525u + 1013904223u;
    const unsigned char a = table(k), b = table(random >> 24);
    table(k) = b;
    table(random >> 24) = a;
  }
  for (unsigned x = 0; x < 16; ++x) sum += table((table(x) + i) & 255);
  out[i] = sum;
}

// Counts rare draws of a lagged Fibonacci generator with a ring of 31 words. The twin unrolls one turn of the ring.
template <int CURED>
__global__ void lagged_fibonacci(int* __restrict__ events, const unsigned* __restrict__ seeds, unsigned threshold,
                                 int turns) {
  constexpr int kUnroll = CURED ? 31 : 1;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned ring[31], seed = seeds[i];
#pragma unroll
  for (int k = 0; k < 31; ++k) ring[k] = seed = seed * 1664525u + 1013904223u;
  int count = 0;
  for (int t = 0; t < turns; ++t) {
#pragma unroll kUnroll
    for (int k = 0; k < 31; ++k) {
      ring[k] += ring[k < 3 ? k + 28 : k - 3];
      count += ring[k] < threshold;
    }
  }
  events[i] = count;
}

// Counts mismatched brackets of four kinds, with a stack that wraps at 16. The twin's stack is the bits of one word.
template <int CURED>
__global__ void match_brackets(int* __restrict__ errors, const unsigned* __restrict__ tokens, int words, int texts) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned stack[16] = {}, depth = 0, bits = 0;
  int count = 0;
  for (int w = 0; w < words; ++w) {
    const unsigned word = tokens[w * texts + i];
#pragma unroll
    for (int k = 0; k < 30; k += 3) {
      const unsigned kind = word >> k & 3;
      const bool opens = word >> k & 4;
      if (CURED) {
        count += !opens && (bits & 3) != kind;
        bits = opens ? bits << 2 | kind : __funnelshift_r(bits, bits, 2);
      } else if (opens) {
        stack[++depth & 15] = kind;
      } else {
        count += stack[depth-- & 15] != kind;
      }
    }
  }
  errors[i] = count;
}

// The norm of the 8 x 8 geometric moments of each outline. The twin's launch bounds leave it enough registers.
template <int CURED>
__global__ void __launch_bounds__(256, CURED ? 2 : 6)
    shape_moments(float* __restrict__ norm, const float2* __restrict__ outlines, int points, int shapes) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float moment[8][8] = {};
#pragma unroll 1
  for (int k = 0; k < points; ++k) {
    const float2 p = outlines[k * shapes + i];
    float across[8] = {1}, down = 1;
#pragma unroll
    for (int a = 1; a < 8; ++a) across[a] = across[a - 1] * p.x;
#pragma unroll
    for (int b = 0; b < 8; ++b) {
      for (int a = 0; a < 8; ++a) moment[b][a] += across[a] * down;
      down *= p.y;
    }
  }
  float sum = 0;
#pragma unroll
  for (int m = 0; m < 64; ++m) sum += moment[m / 8][m % 8] * moment[m / 8][m % 8];
  norm[i] = sqrtf(sum);
}
