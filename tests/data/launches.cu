#include <cooperative_groups.h>
#include <cuda.h>

#include <cuda/barrier>
#include <cuda/ptx>

namespace cg = cooperative_groups;

__global__ void reverse(float* out, float* between, const float* in, int n) {
  const cg::grid_group grid = cg::this_grid();
  for (int i = grid.thread_rank(); i < n; i += grid.size()) between[i] = in[i];
  grid.sync();
  for (int i = grid.thread_rank(); i < n; i += grid.size()) out[i] = between[n - 1 - i];
}

// Each group gets its values through the shared memory of the next one.
__global__ void pass_on(float* out, const float* in, int n) {
  __shared__ float held[1024];
  const cg::cluster_group cluster = cg::this_cluster();
  const int first = (blockIdx.x - cluster.block_rank()) * blockDim.x + threadIdx.x;
  const int size = cluster.num_blocks(), rank = cluster.block_rank();
  const int from = first + (rank + size - 1) % size * blockDim.x, to = first + rank * blockDim.x;
  held[threadIdx.x] = from < n ? in[from] : 0;
  cluster.sync();
  if (to < n) out[to] = cluster.map_shared_rank(held, (rank + 1) % size)[threadIdx.x];
  cluster.sync();
}

__global__ void double_rows(float** out, const float* const* in, int width) {
  for (int x = threadIdx.x; x < width; x += blockDim.x) out[blockIdx.x][x] = 2 * in[blockIdx.x][x];
}

#ifdef WITH_TENSOR_MAP
__global__ void copy_tiles(float* out, const __grid_constant__ CUtensorMap in, int width) {
  __shared__ alignas(128) float tile[8][32];
  __shared__ unsigned long long arrived;
  auto* const barrier = reinterpret_cast<cuda::std::uint64_t*>(&arrived);
  const int corner[] = {32 * static_cast<int>(blockIdx.x), 8 * static_cast<int>(blockIdx.y)};
  if (threadIdx.x + threadIdx.y == 0) {
    namespace ptx = cuda::ptx;
    ptx::mbarrier_init(barrier, 1);
    ptx::fence_proxy_async();
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, barrier, sizeof tile);
    ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, tile, &in, corner, barrier);
    for (int tries = 0; tries < 1000 && !ptx::mbarrier_try_wait_parity(barrier, 0);) ++tries;
  }
  __syncthreads();
  for (int y = threadIdx.y; y < 8; y += blockDim.y)
    out[(corner[1] + y) * width + corner[0] + threadIdx.x] = tile[y][threadIdx.x];
}
#endif

int main() {
  int n = 1 << 16;
  float *a = nullptr, *b = nullptr, *c = nullptr;
  for (float** array : {&a, &b, &c}) cudaMalloc(array, 4 * n);
  cudaMemset(c, 0x3f, 4 * n);
  cudaMemset(c, 0x40, n);
  void* arguments[] = {&a, &b, &c, &n};
  cudaLaunchCooperativeKernel(reverse, 16, 64, arguments);
  cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {2, 1, 1};
  const cudaLaunchConfig_t config{n / 64, 64, 0, nullptr, &cluster, 1};
  cudaLaunchKernelEx(&config, pass_on, b, a, n);
  return cudaDeviceSynchronize();
}
