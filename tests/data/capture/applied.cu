// A CUDA program with shapes that can be bettered. Its arguments are the way in which it launches, and its size.
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

__global__ void advance(float* values, const float* in, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) values[i] = 0.5F * values[i] + in[i];
}

// Every launch but the first writes what is there already.
__global__ void twice(float* out, const float* in, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i];
}

// The threads along y repeat each other's sums.
__global__ void repeated(float* sums, const float* in, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int j = 0; j < 16 && i < n; ++j) sum += in[(i + j) % n];
  if (i < n) sums[i] = sum;
}

// Right only for groups of up to 64.
__global__ void staged(float* out, const float* in) {
  __shared__ float tile[64];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = in[i];
  __syncthreads();
  out[i] = tile[threadIdx.x ^ 1];
}

__global__ void staged_for_any_shape(float* out, const float* in) {
  extern __shared__ float part[];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  part[threadIdx.x] = in[i];
  __syncthreads();
  out[i] = part[threadIdx.x ^ 1];
}

__global__ void total(float* sums, const float* in, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(sums + i % (n / 4), in[i]);
}

float* ramp(int n) {
  std::vector<float> values(n);
  for (int i = 0; i < n; ++i) values[i] = 1 + (i % 1001 * 37 % 1001) / 999.0F;
  float* data = nullptr;
  cudaMalloc(&data, 4 * n);
  cudaMemcpy(data, values.data(), 4 * n, cudaMemcpyHostToDevice);
  return data;
}

void print_checksum(const float* data, int n) {
  std::vector<unsigned> words(n);
  cudaMemcpy(words.data(), data, 4 * n, cudaMemcpyDeviceToHost);
  unsigned sum = 0;
  for (const unsigned word : words) sum = 31 * sum + word;
  std::printf("%u\n", sum);
}

int main(int, char** arguments) {
  const std::string way = arguments[1];
  int n = std::atoi(arguments[2]);
  const int groups = (n + 31) / 32;
  float* values = ramp(n);
  float* in = ramp(n);
  float* const out = ramp(n);
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  const auto record = [&] {
    cudaGraph_t graph = nullptr;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    advance<<<groups, 32, 0, stream>>>(values, in, n);
    cudaStreamEndCapture(stream, &graph);
    return graph;
  };
  cudaGraph_t graph = record();
  if (way == "child") {
    cudaGraphNode_t unused = nullptr;
    const cudaGraph_t child = graph;
    cudaGraphCreate(&graph, 0);
    cudaGraphAddChildGraphNode(&unused, graph, nullptr, 0, child);
  }
  cudaGraphExec_t runnable = nullptr;
  cudaGraphInstantiate(&runnable, graph);

  for (int step = 0; step < 20; ++step) {
    std::swap(values, in);
    if (way == "plain") {
      advance<<<groups, 32>>>(values, in, n);  // launch of advance
    } else if (way == "attributes") {
      const cudaLaunchConfig_t config{dim3(groups), dim3(32)};
      cudaLaunchKernelEx(&config, advance, values, in, n);
    } else if (way == "same") {
      twice<<<groups, 32>>>(out, in, n);
      std::swap(values, in);
    } else if (way == "shared") {
      staged<<<groups, 32>>>(values, in);
      staged_for_any_shape<<<groups, 32, 128>>>(out, values);
    } else if (way == "others") {
      repeated<<<groups, dim3(32, 8)>>>(out, in, n);
      total<<<groups, 32>>>(values, out, n);
      std::swap(values, in);
    } else {
      cudaGraphExecUpdateResultInfo unused{};
      if (way == "update") cudaGraphExecUpdate(runnable, record(), &unused);
      if (way == "node") {
        cudaGraphNode_t node = nullptr;
        std::size_t count = 1;
        cudaGraphGetNodes(graph, &node, &count);
        void* pointers[] = {&values, &in, &n};
        const cudaKernelNodeParams call{reinterpret_cast<void*>(advance), dim3(groups), dim3(32), 0, pointers};
        cudaGraphExecKernelNodeSetParams(runnable, node, &call);
      }
      cudaGraphLaunch(runnable, stream);
    }
  }
  cudaDeviceSynchronize();
  print_checksum(out, n);
  if (way != "others") print_checksum(values, n);
  return cudaGetLastError();
}
