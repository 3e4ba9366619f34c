// Kernels that chase pointers.

// Finds the ends of eight linked lists in each thread, one after another. The twin walks them side by side.
template <int CURED>
__global__ void list_ends(int* __restrict__ ends, const int* __restrict__ heads, const int* __restrict__ next,
                          int length) {
  constexpr int kAtOnce = CURED ? 8 : 1;
  const int i = blockIdx.x * blockDim.x + threadIdx.x, threads = gridDim.x * blockDim.x;
#pragma unroll 1
  for (int list = 0; list < 8; list += kAtOnce) {
    int node[kAtOnce];
    for (int k = 0; k < kAtOnce; ++k) node[k] = heads[(list + k) * threads + i];
    for (int step = 0; step < length; ++step) {
      for (int k = 0; k < kAtOnce; ++k) node[k] = next[node[k]];
    }
    for (int k = 0; k < kAtOnce; ++k) ends[(list + k) * threads + i] = node[k];
  }
}

// Looks up keys in a trie of 256 MB: the top bits pick a root, and each nibble a child. The twin takes four at once.
template <int CURED>
__global__ void trie_lookup(int* __restrict__ leaves, const unsigned long long* __restrict__ keys,
                            const int* __restrict__ children, int batch) {
  constexpr int kAtOnce = CURED ? 4 : 1;
  const int i = blockIdx.x * blockDim.x + threadIdx.x, threads = gridDim.x * blockDim.x;
#pragma unroll 1
  for (int q = 0; q < batch; q += kAtOnce) {
    unsigned long long key[kAtOnce];
    int node[kAtOnce];
    for (int k = 0; k < kAtOnce; ++k) key[k] = keys[(q + k) * threads + i], node[k] = key[k] >> 48;
#pragma unroll
    for (int shift = 44; shift >= 0; shift -= 4) {
      for (int k = 0; k < kAtOnce; ++k) node[k] = children[node[k] * 16 + (key[k] >> shift & 15)];
    }
    for (int k = 0; k < kAtOnce; ++k) leaves[(q + k) * threads + i] = node[k];
  }
}

// A warp seeks each key in a chain of four buckets, each of seven keys and a link. The twin's four lie side by side.
template <int CURED>
__global__ void bucket_chains(int* __restrict__ present, const unsigned* __restrict__ keys,
                              const unsigned* __restrict__ buckets, unsigned mask) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
  const unsigned own = keys[i];
  int answer = 0;
#pragma unroll 1
  for (int q = 0; q < 32; ++q) {
    const unsigned key = __shfl_sync(~0u, own, q);
    unsigned bucket = key * 2654435761u >> 9 & mask;
    bool found = false;
    if (CURED) {
      found = buckets[(bucket & ~3u) * 8 + lane] == key;
    } else {
      for (int hop = 0; hop < 4; ++hop) {
        const unsigned slot = buckets[bucket * 8 + lane % 8];
        found |= slot == key;
        bucket = __shfl_sync(~0u, slot, 7) & mask;
      }
    }
    const bool any = __any_sync(~0u, found && lane % 8 < 7);
    if (lane == q) answer = any;
  }
  present[i] = answer;
}

// A warp traces a particle back through its generations, and copies its ancestor's state. The twin skips eight a step.
template <int CURED>
__global__ void trace_ancestor(float* __restrict__ out, const float* __restrict__ states,
                               const int* __restrict__ parent, const int* __restrict__ eighth_parent, int generations,
                               int founders) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  int node = i / 32;
#pragma unroll 8
  for (int g = 0; g < generations; g += CURED ? 8 : 1) node = CURED ? eighth_parent[node] : parent[node];
  out[i] = states[node % founders * 32 + i % 32];
}

// Finds roots in a union-find forest, where a link is a fraction of its node's number. The twin's paths are compressed.
template <int CURED>
__global__ void find_roots(unsigned* __restrict__ component, const unsigned* __restrict__ members,
                           const unsigned* __restrict__ link, unsigned roots, int n) {
#pragma unroll 1
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    unsigned node = members[i];
    while (node >= roots) node = __umulhi(link[node], CURED ? roots : node);
    component[i] = node;
  }
}
