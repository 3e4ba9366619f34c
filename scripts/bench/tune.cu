// Five kernels on 256 MB, with the shapes that a first draft might have. An argument makes it time empty launches.
#include <chrono>
#include <cstdio>

#ifndef saxpy_shape
#define saxpy_shape dim3(32)
#endif
#ifndef blur_shape
#define blur_shape dim3(4, 16)
#endif
#ifndef transpose_shape
#define transpose_shape dim3(256, 1)
#endif
#ifndef fill_shape
#define fill_shape dim3(64)
#endif
#ifndef histogram_shape
#define histogram_shape dim3(256)
#endif

constexpr int side = 4096;
constexpr int count = side * side;

__device__ int column() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int row() { return blockIdx.y * blockDim.y + threadIdx.y; }

__global__ void fill(float* out) {
  if (column() < count) out[column()] = column() % 1021 / 1021.0F;
}

__global__ void saxpy(float* y, const float* x) {
  if (column() < count) y[column()] += 2 * x[column()];
}

__global__ void blur(float* out, const float* in) {
  const int i = row() * side + column();
  if (min(column(), row()) > 0 && max(column(), row()) < side - 1)
    out[i] = (in[i - side] + in[i - 1] + in[i + 1] + in[i + side]) / 4;
}

__global__ void transpose(float* out, const float* in) {
  if (max(column(), row()) < side) out[column() * side + row()] = in[row() * side + column()];
}

__global__ void histogram(unsigned* bins, const float* in) {
  if (column() < count) atomicAdd(bins + static_cast<int>(in[column()] * 30000), 1);
}

__global__ void empty() {}

dim3 groups(dim3 grid, dim3 shape) { return {(grid.x + shape.x - 1) / shape.x, (grid.y + shape.y - 1) / shape.y}; }

int main(int argument_count, char**) {
  if (argument_count > 1) {
    constexpr int launches = 200000;
    empty<<<1, 32>>>();
    cudaDeviceSynchronize();
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < launches; ++i) empty<<<1, 32>>>();
    cudaDeviceSynchronize();
    const std::chrono::duration<double, std::micro> spent = std::chrono::steady_clock::now() - start;
    std::printf("%f\n", spent.count() / launches);
    return 0;
  }
  float* arrays[4];
  for (float*& array : arrays) {
    cudaMalloc(&array, count * sizeof(float));
    cudaMemset(array, 0, count * sizeof(float));
  }
  unsigned* bins = nullptr;
  cudaMalloc(&bins, 1 << 20);
  cudaMemset(bins, 0, 1 << 20);
  for (int step = 0; step < 10; ++step) {
    fill<<<groups(count, fill_shape), fill_shape>>>(arrays[0]);
    saxpy<<<groups(count, saxpy_shape), saxpy_shape>>>(arrays[1], arrays[0]);
    blur<<<groups({side, side}, blur_shape), blur_shape>>>(arrays[2], arrays[0]);
    transpose<<<groups({side, side}, transpose_shape), transpose_shape>>>(arrays[3], arrays[2]);
    histogram<<<groups(count, histogram_shape), histogram_shape>>>(bins, arrays[0]);
  }
  return cudaDeviceSynchronize();
}
