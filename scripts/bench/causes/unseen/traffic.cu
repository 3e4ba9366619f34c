// Kernels that move much data through DRAM or the L2.

// Lays one premultiplied image over another.
template <int CURED>
__global__ void alpha_over(float4* __restrict__ out, const float4* __restrict__ front, const float4* __restrict__ back,
                           int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float4 f = front[i], b = back[i];
  const float rest = 1 - f.w;
  out[i] = make_float4(f.x + rest * b.x, f.y + rest * b.y, f.z + rest * b.z, f.w + rest * b.w);
}

// Mixes blend shapes for a crowd of faces. The twin uses each load for four poses.
template <int CURED>
__global__ void blend_shapes(float4* __restrict__ out, const float4* __restrict__ shapes,
                             const float* __restrict__ weights, int count, int n) {
  constexpr int kPoses = CURED ? 4 : 1;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int first = blockIdx.y * kPoses;
  float4 sum[kPoses] = {};
#pragma unroll 4
  for (int k = 0; k < count; ++k) {
    const float4 v = __ldcg(shapes + k * n + i);
    for (int p = 0; p < kPoses; ++p) {
      const float w = weights[(first + p) * count + k];
      sum[p].x += w * v.x, sum[p].y += w * v.y, sum[p].z += w * v.z, sum[p].w += w * v.w;
    }
  }
  for (int p = 0; p < kPoses; ++p) out[(first + p) * n + i] = sum[p];
}

// The momentum of particles with 16 fields. The twin stores each field as an array.
template <int CURED>
__global__ void particle_momentum(float* __restrict__ momentum, const float* __restrict__ particles, int n) {
  constexpr int kFields = 16, kSpeed = 3, kMass = 12;
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const auto field = [&](int f) { return particles[CURED ? f * n + i : i * kFields + f]; };
  momentum[i] = field(kMass) * field(kSpeed);
}

// Samples a texture bilinearly at mapped points. The twin's map is smooth, with a small jitter.
template <int CURED>
__global__ void bilinear_remap(float* __restrict__ out, const float* __restrict__ image, const float2* __restrict__ map,
                               int width, int pitch) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const float2 m = map[y * width + x];
  const float u = CURED ? 0.49f * x + m.x : 2047 * m.x, v = CURED ? 0.99f * y + m.y : 2047 * m.y;
  const int column = u, row = v;
  const float* p = image + row * pitch + column;
  const float a = u - column, b = v - row;
  out[y * width + x] = (1 - b) * (p[0] + a * (p[1] - p[0])) + b * (p[pitch] + a * (p[pitch + 1] - p[pitch]));
}
