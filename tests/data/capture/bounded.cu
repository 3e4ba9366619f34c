// Kernels whose own launch bounds leave them too few registers. The argument is "plain", "graph" or "constant".
#include <cstdio>
#include <string>
#include <vector>

constexpr int sums = 44;
__constant__ float weight;

__device__ __forceinline__ float mixed(float value, float factor, int rounds) {
  float sum[sums];
#pragma unroll
  for (int k = 0; k < sums; ++k) sum[k] = value + k;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int k = 0; k < sums; ++k) sum[k] = fmaf(sum[k], factor, sum[(k + 7) % sums] * 0.25f);
  }
  float total = 0;
#pragma unroll
  for (int k = 0; k < sums; ++k) total += sum[k];
  return total;
}

// More dynamic shared memory than a kernel may have unless the program asks for it.
__global__ __launch_bounds__(1024, 2) void mix(float* data, int rounds) {
  extern __shared__ float staged[];
  const int i = blockIdx.x * 256 + threadIdx.x;
  staged[threadIdx.x] = data[i];
  __syncthreads();
  data[i] = mixed(staged[255 - threadIdx.x], 0.75f, rounds) / sums - 20;
}

__global__ __launch_bounds__(1024, 2) void mix_by_weight(float* data, int rounds) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  data[i] = mixed(data[i], weight, rounds) / sums - 20;
}

int main(int, char** argv) {
  const std::string way = argv[1];
  constexpr int groups = 2048, shared_bytes = 50 << 10;
  std::vector<float> values(groups * 256);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = i % 1013 * 0.01f;
  float* data = nullptr;
  const std::size_t bytes = values.size() * sizeof(float);
  const float factor = 0.75f;
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaMalloc(&data, bytes);
  cudaMemcpy(data, values.data(), bytes, cudaMemcpyHostToDevice);
  cudaMemcpyToSymbol(weight, &factor, sizeof factor);
  cudaFuncSetAttribute(mix, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
  if (way == "graph") cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  for (int step = 0; step < 6; ++step) {
    if (way == "constant") {
      mix_by_weight<<<groups, 256, 0, stream>>>(data, 50);
    } else {
      mix<<<groups, 256, shared_bytes, stream>>>(data, 50);
    }
  }
  if (way == "graph") {
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiateWithFlags(&runnable, graph, 0);
    cudaGraphLaunch(runnable, stream);
  }
  cudaStreamSynchronize(stream);
  cudaMemcpy(values.data(), data, bytes, cudaMemcpyDeviceToHost);
  double sum = 0;
  for (std::size_t i = 0; i < values.size(); ++i) sum += values[i] * double(i % 7);
  std::printf("%.17g %s\n", sum, cudaGetErrorName(cudaGetLastError()));
}
