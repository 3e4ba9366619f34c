// Kernels that lean on the pipes and the issue slots.

// An ensemble of Lorenz systems, by Euler steps.
template <int CURED>
__global__ void lorenz_ensemble(float4* state, float dt, int steps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 p = state[i];
#pragma unroll 32
  for (int t = 0; t < steps; ++t) {
    const float dx = 10 * (p.y - p.x), dy = p.x * (28 - p.z) - p.y, dz = p.x * p.y - 2.6667f * p.z;
    p.x += dt * dx, p.y += dt * dy, p.z += dt * dz;
  }
  state[i] = p;
}

template <int SINGLE>
struct Precision {
  using Real = double;
};
template <>
struct Precision<1> {
  using Real = float;
};

// An ensemble of damped Duffing oscillators. The twin works in single precision.
template <int CURED>
__global__ void duffing_ensemble(float2* state, float step, int steps) {
  using Real = typename Precision<CURED>::Real;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const Real dt = step;
  Real x = state[i].x, v = state[i].y;
#pragma unroll 16
  for (int t = 0; t < steps; ++t) {
    v += dt * (x * (1 - x * x) - Real(0.05) * v);
    x += dt * v;
  }
  state[i] = make_float2(x, v);
}

// Stretches keys with add-rotate-xor rounds.
template <int CURED>
__global__ void key_stretch(uint4* __restrict__ out, const uint4* __restrict__ keys, int rounds) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const auto rotate = [](unsigned v, int bits) { return v << bits | v >> (32 - bits); };
  uint4 s = keys[i];
#pragma unroll 8
  for (int r = 0; r < rounds; ++r) {
    s.x += s.y, s.w = rotate(s.w ^ s.x, 16);
    s.z += s.w, s.y = rotate(s.y ^ s.z, 12);
    s.x += s.y, s.w = rotate(s.w ^ s.x, 8);
    s.z += s.w, s.y = rotate(s.y ^ s.z, 7);
  }
  out[i] = s;
}

// The lowest bucket in a chain of hashes of each token. The twin's buckets number a power of two.
template <int CURED>
__global__ void min_hash(unsigned* __restrict__ signature, const unsigned* __restrict__ tokens, unsigned buckets,
                         int hashes) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned mask = ~0u >> __clz(buckets);
  unsigned hash = tokens[i], lowest = ~0u;
#pragma unroll 16
  for (int k = 0; k < hashes; ++k) {
    hash = hash * 2654435761u + 40503u;
    lowest = min(lowest, CURED ? hash & mask : hash % buckets);
  }
  signature[i] = lowest;
}

// Monte Carlo paths of a price, and its running peak.
template <int CURED>
__global__ void lookback_paths(float* __restrict__ payoff, const unsigned* __restrict__ seeds, float volatility,
                               float strike, int steps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned state = seeds[i];
  float price = 1, peak = 1;
#pragma unroll 16
  for (int t = 0; t < steps; ++t) {
    state = state * 1664525u + 1013904223u;
    const float shock = __uint_as_float(state >> 9 | 0x3f800000) - 1.5f;
    price += price * volatility * shock;
    peak = fmaxf(peak, price);
  }
  payoff[i] = fmaxf(peak - strike, 0);
}

// Undamped springs, by symplectic Euler steps. The twin unrolls the loop.
template <int CURED>
__global__ void spring_steps(float2* state, float dt, int steps) {
  constexpr int kUnroll = CURED ? 32 : 1;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float2 s = state[i];
#pragma unroll kUnroll
  for (int t = 0; t < steps; ++t) {
    s.y -= dt * s.x;
    s.x += dt * s.y;
  }
  state[i] = s;
}

// The response of a decaying filter at many frequencies. The twin turns a phasor instead.
template <int CURED>
__global__ void frequency_response(float2* __restrict__ response, const float* __restrict__ frequency, float decay,
                                   int taps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float omega = frequency[i], turn_cos = __cosf(omega), turn_sin = __sinf(omega);
  float2 sum = {};
  float phase = 0, c = 1, s = 0;
#pragma unroll 16
  for (int k = 0; k < taps; ++k) {
    sum.x = sum.x * decay + c, sum.y = sum.y * decay + s;
    if (CURED) {
      const float next = c * turn_cos - s * turn_sin;
      s = s * turn_cos + c * turn_sin, c = next;
    } else {
      phase += omega, c = __cosf(phase), s = __sinf(phase);
    }
  }
  response[i] = sum;
}

// Neurons that feed back on themselves settle. The twin uses the hard sigmoid.
template <int CURED>
__global__ void sigmoid_settle(float* __restrict__ out, const float* __restrict__ drive, float feedback, int steps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float bias = drive[i];
  float h = 0;
#pragma unroll 16
  for (int t = 0; t < steps; ++t) {
    const float z = feedback * h + bias;
    h = CURED ? __saturatef(0.2f * z + 0.5f) : 1 / (1 + __expf(-z));
  }
  out[i] = h;
}

// Relaxes stress by one of four material laws. In the twin a warp's cells share a material.
template <int CURED>
__global__ void material_laws(float* __restrict__ stress, const int* __restrict__ material, float dt, int steps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float s = stress[i];
  switch (material[CURED ? i / 32 : i]) {
    case 0:
      for (int t = 0; t < steps; ++t) s -= dt * s * s;
      break;
    case 1:
      for (int t = 0; t < steps; ++t) s += dt * (0.5f - s * s * s);
      break;
    case 2:
      for (int t = 0; t < steps; ++t) s += dt * s * (1 - s);
      break;
    default:
      for (int t = 0; t < steps; ++t) s -= dt * s * (0.3f + s * (0.2f + s));
  }
  stress[i] = s;
}

// Follows photons until they fade. In the twin a warp's photons share a medium.
template <int CURED>
__global__ void photon_fade(float* __restrict__ depth, const float* __restrict__ absorption, float cutoff) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float survival = 1 - absorption[CURED ? i / 32 : i];
  unsigned state = i;
  float energy = 1, z = 0;
  while (energy > cutoff) {
    state = state * 1664525u + 1013904223u;
    z += energy * (__uint_as_float(state >> 9 | 0x3f800000) - 1.4f);
    energy *= survival;
  }
  depth[i] = z;
}

// A warp averages a row and then solves a cubic for it. The twin gathers 32 rows, and solves one in each lane.
template <int CURED>
__global__ void row_solve(float* __restrict__ root, const float* __restrict__ rows, int iterations) {
  constexpr int kRows = CURED ? 32 : 1;
  const int lane = threadIdx.x % 32, first = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * kRows;
  float mean = 0;
  for (int r = 0; r < kRows; ++r) {
    float sum = rows[(first + r) * 32 + lane];
    for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_xor_sync(~0u, sum, gap);
    if (lane == r) mean = sum / 32;
  }
  if (lane >= kRows) return;
  float x = 1;
  for (int k = 0; k < iterations; ++k) x -= 0.02f * (x * (x * x + 1) - mean);
  root[first + lane] = x;
}
