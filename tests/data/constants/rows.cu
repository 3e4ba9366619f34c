// Its groups are so small that larger ones are sure to be faster.
#include <cstdio>
#include <vector>

constexpr int count = 1 << 20;

template <int Threads>
__global__ void iterate(float* values) {
  const int i = blockIdx.x * Threads + threadIdx.x;
  float value = i % 1021;
  for (int step = 0; step < 100; ++step) value = 0.5f * value + sqrtf(value);
  values[i] = value + i;
}

template <int Threads>
void launch(float* values) {
  iterate<Threads><<<count / Threads, Threads>>>(values);
}

int main() {
  float* values = nullptr;
  ALLOCATE(&values, count * sizeof(float));
  for (int run = 0; run < 5; ++run) launch<2>(values);
  std::vector<float> results(count);
  if (cudaMemcpy(results.data(), values, count * sizeof(float), cudaMemcpyDefault) != cudaSuccess) return 1;
  std::printf("%g\n", results[77]);
}
