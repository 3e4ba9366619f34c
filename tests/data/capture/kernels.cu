// A CUDA program for `capture` and `tune`. Its argument names what it does.
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#ifndef UNROLL
#define UNROLL 1
#endif

constexpr int count = 1 << 20;

struct View {
  const float* data;
  int stride;
};

__constant__ float weights[4];

__global__ void gather(float* out, View in, const float* const* table, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = weights[i % 4] * in.data[i * in.stride % n] + table[i % 2][i];
}

template <class Real>
__global__ void scale(Real* values, Real factor, int n) {
#pragma unroll
  for (int pass = 0; pass < UNROLL; ++pass) {
    for (int i = (blockIdx.x * blockDim.x + threadIdx.x) * UNROLL + pass; i < n; i += gridDim.x * blockDim.x * UNROLL)
      values[i] *= factor;
  }
}

__global__ void tile_sums(float* sums, const float* in) {
  __shared__ float tile[128];
  tile[threadIdx.x % 128] = in[blockIdx.x * 128 + threadIdx.x % 128];
  __syncthreads();
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (threadIdx.x < half && threadIdx.x + half < 128) tile[threadIdx.x] += tile[threadIdx.x + half] + blockDim.x;
    __syncthreads();
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = tile[0];
}

__global__ void row_maxima(float* maxima, const float* in, int width) {
  float most = 0;
  for (int x = threadIdx.x; x < width; x += blockDim.x) most = fmaxf(most, in[blockIdx.x * width + x]);
  atomicMax(reinterpret_cast<int*>(maxima + blockIdx.x), __float_as_int(most));
}

__global__ void total(float* sum, const float* in, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(sum + i % 64, in[i]);
}

template <class Item>
Item* upload(const std::vector<Item>& items) {
  Item* data = nullptr;
  cudaMalloc(&data, items.size() * sizeof(Item));
  cudaMemcpy(data, items.data(), items.size() * sizeof(Item), cudaMemcpyHostToDevice);
  return data;
}

float* ramp(float start) {
  std::vector<float> values(count);
  for (int i = 0; i < count; ++i) values[i] = start + (i * 37 % 1001) / 999.0F;
  return upload(values);
}

void launch_all(float* out, float* in, const float* const* table, float* spare, cudaStream_t stream) {
  gather<<<count / 32, 32, 0, stream>>>(out, {in, 3}, table, count);
  scale<<<8, 64, 0, stream>>>(out, 1.5F, count);
  tile_sums<<<count / 128, 128, 0, stream>>>(spare, out);
  row_maxima<<<256, 32, 0, stream>>>(spare + count / 2, out, count / 256);
  total<<<count / 256, 256, 0, stream>>>(spare + count / 4, out, count);
}

int main(int, char** arguments) {
  const std::string task = arguments[1];
  const float host_weights[] = {1, 2, 3, 4};
  cudaMemcpyToSymbol(weights, host_weights, sizeof host_weights);
  float* out = ramp(0);
  float* const in = ramp(1);
  float* const spare = ramp(0);
  const float* const* const table = upload<const float*>({ramp(2), ramp(3)});
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);

  if (task == "plain" || task == "crash") launch_all(out, in, table, spare, stream);
  if (task == "crash") std::abort();
  if (task == "graph") {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t runnable = nullptr;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    launch_all(out, in, table, spare, stream);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&runnable, graph);
    for (int i = 0; i < 3; ++i) cudaGraphLaunch(runnable, stream);
  }
  if (task == "managed" || task == "pooled") {
    task == "managed" ? cudaMallocManaged(&out, 4 * count) : cudaMallocAsync(&out, 4 * count, stream);
    cudaMemcpyAsync(out, in, 4 * count, cudaMemcpyDefault, stream);
    scale<<<8, 64, 0, stream>>>(out, 1.5F, count);
  }
  if (task == "threads") {
    std::vector<std::thread> threads;
    for (int i = 0; i < 4; ++i)
      threads.emplace_back([=] { scale<<<8, 64, 0, cudaStreamPerThread>>>(out + i * count / 4, 1.5F, count / 4); });
    for (std::thread& thread : threads) thread.join();
  }

  cudaDeviceSynchronize();
  float last = 0;
  cudaMemcpy(&last, out + count - 1, sizeof last, cudaMemcpyDefault);
  std::printf("%.9g\n", last);
  return cudaGetLastError();
}
