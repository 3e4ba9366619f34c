// Kernels that lean on the pipes and the issue slots.

// Turns rigid bodies at a constant rate.
template <int CURED>
__global__ void spin_bodies(float4* __restrict__ orientation, const float4* __restrict__ spin, int steps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 w = spin[i];
  float4 q = orientation[i];
#pragma unroll 16
  for (int t = 0; t < steps; ++t) {
    q = make_float4(q.x + q.w * w.x + q.y * w.z - q.z * w.y, q.y + q.w * w.y + q.z * w.x - q.x * w.z,
                    q.z + q.w * w.z + q.x * w.y - q.y * w.x, q.w - q.x * w.x - q.y * w.y - q.z * w.z);
  }
  orientation[i] = q;
}

// A Chebyshev series with geometric coefficients, by Clenshaw's recurrence.
template <int CURED>
__global__ void chebyshev_series(double* __restrict__ out, const double* __restrict__ points, double ratio, int terms) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const double x = points[i];
  double coefficient = x * x, b1 = 0, b2 = 0;
#pragma unroll 16
  for (int k = 0; k < terms; ++k) {
    const double b0 = 2 * x * b1 + (coefficient - b2);
    b2 = b1, b1 = b0;
    coefficient *= ratio;
  }
  out[i] = x * b1 - b2;
}

// Bit-parallel edit distances between reads of 32 bases, in two bit planes, and one packed reference.
template <int CURED>
__global__ void edit_distance(int* __restrict__ distance, const uint2* __restrict__ reads,
                              const unsigned* __restrict__ reference, int words) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const uint2 read = reads[i];
  unsigned plus = ~0u, minus = 0;
  int score = 32;
  for (int w = 0; w < words; ++w) {
    const unsigned bases = reference[w];
#pragma unroll
    for (int k = 0; k < 32; k += 2) {
      const unsigned equal = ~(read.x ^ -(bases >> k & 1)) & ~(read.y ^ -(bases >> (k + 1) & 1));
      const unsigned vertical = equal | minus, across = (((equal & plus) + plus) ^ plus) | equal;
      const unsigned up = minus | ~(across | plus), down = plus & across;
      score += (up >> 31) - (down >> 31);
      plus = down << 1 | ~(vertical | up << 1);
      minus = up << 1 & vertical;
    }
  }
  distance[i] = score;
}

// Counts the spikes of leaky neurons with adaptation.
template <int CURED>
__global__ void spiking_neurons(int* __restrict__ spikes, const float* __restrict__ current, float leak,
                                float threshold, int steps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float drive = current[i];
  float synapse = 0, voltage = 0, fatigue = 0;
  int count = 0;
#pragma unroll 16
  for (int t = 0; t < steps; ++t) {
    synapse = 0.9f * synapse + 0.1f * drive;
    voltage += leak * (synapse * (2 - voltage) + voltage * (voltage - 1) - fatigue);
    fatigue *= 0.98f;
    const bool fires = voltage > threshold;
    count += fires;
    fatigue += fires ? 0.1f : 0;
    voltage = fires ? 0 : voltage;
  }
  spikes[i] = count;
}

// Integrates a specular highlight over an area light. The twin squares twice for its exponent of 4.
template <int CURED>
__global__ void area_highlight(float* __restrict__ out, const float* __restrict__ alignment, float step,
                               float shininess, int samples) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float cosine = 0.3f + 0.7f * alignment[i], sum = 0;
#pragma unroll 16
  for (int k = 0; k < samples; ++k) {
    const float square = cosine * cosine;
    sum += CURED ? square * square : __powf(cosine, shininess);
    cosine -= step;
  }
  out[i] = sum / samples;
}

// Drag on particles, the smallest with the most substeps. In the twin a warp's particles have one size.
template <int CURED>
__global__ void particle_drag(float2* __restrict__ state, const int* __restrict__ size, int most_substeps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int substeps = most_substeps / size[CURED ? i / 32 : i];
  const float dt = __fdividef(1, substeps);
  float2 s = state[i];
  for (int k = 0; k < substeps; ++k) {
    const float slip = 0.5f * s.x * (1 - 0.1f * s.x) - s.y;
    s.y += dt * slip * (1 + 0.15f * fabsf(slip));
    s.x += dt * s.y;
  }
  state[i] = s;
}
