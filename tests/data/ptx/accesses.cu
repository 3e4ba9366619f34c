// One kernel for each form that an instrumented copy must get through.
#include <cuda_fp16.h>
#include <mma.h>

__constant__ float table[64];
__device__ float global_table[64];

__device__ __noinline__ float through_a_pointer(const float* any, int i) { return any[i]; }

__global__ void generic_addresses(float* data) {
  __shared__ float tile[32];
  float own[16];
  tile[threadIdx.x] = data[threadIdx.x];
  for (int i = 0; i < 16; ++i) own[i] = data[i];
  __syncthreads();
  data[64] = through_a_pointer(tile, 3) + through_a_pointer(own, threadIdx.x % 16) + through_a_pointer(data, 5);
}

__global__ void variables(float* data) {
  __shared__ float total;
  if (threadIdx.x == 0) total = table[3] + global_table[5];
  if (!__syncthreads_or(data[0] > 0)) return;
  atomicAdd(&total, table[threadIdx.x]);
  atomicCAS(reinterpret_cast<int*>(data) + 1, 0, 1);
  data[2] = total;
}

__global__ void guarded_assembly(float* data) {
  float value = 0;
  asm volatile("{ .reg .pred p; setp.lt.u32 p, %2, 7; @!p ld.global.f32 %0, [%1+-4]; }" : "+f"(value) : "l"(data + 1), "r"(threadIdx.x));
  if (value < 0) asm volatile("exit;");
  data[threadIdx.x + 8] = value;
}

__global__ void jump_table(float* data) {
  float x = data[threadIdx.x];
  switch (static_cast<int>(x * 7)) {
    case 0: x = sinf(x); break;
    case 1: x = logf(x); break;
    case 2: x = powf(x, data[1]); break;
    case 3: x = 1 / x; break;
    case 4: x = sqrt(static_cast<double>(x)); break;
    case 5: printf("%s", ""); break;
  }
  data[threadIdx.x + 32] = x;
}

__global__ void fragments(float* data) {
  using namespace nvcuda::wmma;
  __shared__ __align__(32) half tile[16 * 24];
  const auto at = static_cast<unsigned>(__cvta_generic_to_shared(tile + threadIdx.x * 8));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16; cp.async.wait_all;" : : "r"(at), "l"(data + threadIdx.x * 4));
  __syncthreads();
  unsigned word;
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(word) : "r"(at));
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, col_major> b;
  fragment<accumulator, 16, 16, 16, float> c;
  fill_fragment(c, word);
  load_matrix_sync(a, tile, 24);
  load_matrix_sync(b, reinterpret_cast<const half*>(data), 16);
  mma_sync(c, a, b, c);
  store_matrix_sync(data + 1024, c, 16, mem_row_major);
}

__global__ void many_registers(float* data) {
  float own[80];
  for (int i = 0; i < 80; ++i) own[i] = data[threadIdx.x + 32 * i];
  __syncthreads();
#pragma unroll 1
  for (int turn = 0; turn < data[0] * 4; ++turn) {
    for (int i = 0; i < 80; ++i) own[i] += own[(i + 7) % 80] * own[(i + 31) % 80];
  }
  float sum = 0;
  for (int i = 0; i < 80; ++i) sum += own[i];
  data[3000 + threadIdx.x] = sum;
}
