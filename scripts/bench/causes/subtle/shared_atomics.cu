// Kernels that lean on atomics in shared memory.

// Counts the four bases in packed DNA. The twin counts bits in registers first.
template <int CURED>
__global__ void base_counts(unsigned* __restrict__ partial, const uint4* __restrict__ dna, int n) {
  __shared__ unsigned counts[4];
  if (threadIdx.x < 4) counts[threadIdx.x] = 0;
  __syncthreads();
  unsigned all = 0, low = 0, high = 0, both = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    const uint4 v = dna[i];
    const unsigned words[4] = {v.x, v.y, v.z, v.w};
#pragma unroll
    for (int w = 0; w < 4; ++w) {
      if (CURED) {
        const unsigned a = words[w] & 0x55555555u, b = words[w] >> 1 & 0x55555555u;
        all += 16, low += __popc(a), high += __popc(b), both += __popc(a & b);
      } else {
#pragma unroll
        for (int k = 0; k < 32; k += 2) atomicAdd(&counts[words[w] >> k & 3], 1);
      }
    }
  }
  if (CURED) {
    atomicAdd(&counts[0], all - low - high + both);
    atomicAdd(&counts[1], low - both);
    atomicAdd(&counts[2], high - both);
    atomicAdd(&counts[3], both);
  }
  __syncthreads();
  if (threadIdx.x < 4) partial[blockIdx.x * 4 + threadIdx.x] = counts[threadIdx.x];
}

// Counts the words of 3 to 6 bases in reads of 32. The twin counts only the longest, and sums them for the rest.
template <int CURED>
__global__ void kmer_spectra(unsigned* __restrict__ partial, const unsigned long long* __restrict__ reads, int n) {
  constexpr int kBins = 64 + 256 + 1024 + 4096;
  __shared__ unsigned counts[kBins];
  const auto table = [&](int length) { return counts + ((1 << 2 * length) - 64) / 3; };
  for (int k = threadIdx.x; k < kBins; k += blockDim.x) counts[k] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    const unsigned long long read = reads[i];
#pragma unroll
    for (int start = 0; start < 27; ++start) {
      const unsigned bases = read >> 2 * start;
#pragma unroll
      for (int length = CURED ? 6 : 3; length <= 6; ++length) {
        atomicAdd(table(length) + (bases & ((1 << 2 * length) - 1)), 1);
      }
    }
  }
  __syncthreads();
  for (int length = 5; CURED && length >= 3; --length) {
    const int bins = 1 << 2 * length;
    const unsigned* longer = table(length + 1);
    for (int k = threadIdx.x; k < bins; k += blockDim.x) {
      table(length)[k] = longer[k] + longer[k + bins] + longer[k + 2 * bins] + longer[k + 3 * bins];
    }
    __syncthreads();
  }
  for (int k = threadIdx.x; k < kBins; k += blockDim.x) partial[blockIdx.x * kBins + k] = counts[k];
}

// Tallies the energy left in each of eight materials. The twin gives each thread tallies of its own.
template <int CURED>
__global__ void dose_tally(float* __restrict__ partial, const float* __restrict__ energy,
                           const unsigned char* __restrict__ material, int n) {
  __shared__ float dose[8];
  if (threadIdx.x < 8) dose[threadIdx.x] = 0;
  __syncthreads();
  float own[8] = {};
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    const int m = material[i] & 7;
    const float e = energy[i];
    if (CURED) {
      for (int k = 0; k < 8; ++k) own[k] += m == k ? e : 0;
    } else {
      atomicAdd(&dose[m], e);
    }
  }
  if (CURED) {
#pragma unroll
    for (int k = 0; k < 8; ++k) {
      for (int gap = 16; gap > 0; gap /= 2) own[k] += __shfl_xor_sync(~0u, own[k], gap);
      if (threadIdx.x % 32 == 0) atomicAdd(&dose[k], own[k]);
    }
  }
  __syncthreads();
  if (threadIdx.x < 8) partial[blockIdx.x * 8 + threadIdx.x] = dose[threadIdx.x];
}

// The highest value of each channel in tiles 16 pixels wide. The twin finds each column's in registers first.
template <int CURED>
__global__ void tile_peaks(int* __restrict__ peaks, const uchar4* __restrict__ image, int width, int rows) {
  __shared__ int peak[16 * 4];
  if (threadIdx.x < 64) peak[threadIdx.x] = 0;
  __syncthreads();
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  int* tile = peak + threadIdx.x / 16 * 4;
  int own[4] = {};
#pragma unroll 8
  for (int r = 0; r < rows; ++r) {
    const uchar4 p = image[(blockIdx.y * rows + r) * width + x];
    const int channel[4] = {p.x, p.y, p.z, p.w};
    for (int c = 0; c < 4; ++c) {
      if (CURED) own[c] = max(own[c], channel[c]);
      else atomicMax(tile + c, channel[c]);
    }
  }
  for (int c = 0; CURED && c < 4; ++c) atomicMax(tile + c, own[c]);
  __syncthreads();
  if (threadIdx.x < 64) peaks[(blockIdx.y * gridDim.x + blockIdx.x) * 64 + threadIdx.x] = peak[threadIdx.x];
}

// Meters the bytes sent to 32 ports, up to a 64-bit quota. The twin adds 32-bit counts, and applies the quota last.
template <int CURED>
__global__ void port_quota(unsigned long long* __restrict__ partial, const ushort2* __restrict__ packets,
                           unsigned long long quota, int n) {
  __shared__ unsigned long long used[32];
  __shared__ unsigned sent[32];
  if (threadIdx.x < 32) used[threadIdx.x] = sent[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    const ushort2 packet = packets[i];
    const unsigned port = packet.x & 31, bytes = packet.y;
    if (CURED) {
      atomicAdd(&sent[port], bytes);
    } else {
      unsigned long long found = used[port], expected;
      do {
        expected = found;
        found = atomicCAS(&used[port], expected, min(expected + bytes, quota));
      } while (found != expected);
    }
  }
  __syncthreads();
  if (threadIdx.x < 32) {
    const unsigned long long total = CURED ? sent[threadIdx.x] : used[threadIdx.x];
    partial[blockIdx.x * 32 + threadIdx.x] = min(total, quota);
  }
}
