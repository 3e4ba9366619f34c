// Times NVIDIA's libraries on the studies' work, and prints {"card": NAME, "median_us": {PEER: TIME}}.
// The conditions are warpsweep's: random data, a cold cache, and events queued behind a kernel that holds the stream.
#include <cublas_v2.h>
#include <cuda_bf16.h>
#include <thrust/device_vector.h>
#include <thrust/functional.h>
#include <thrust/reduce.h>
#include <thrust/tabulate.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cub/cub.cuh>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#define CHECK(call) \
  if (const int code = (call)) throw std::runtime_error(#call " failed with " + std::to_string(code))

namespace {

using Work = std::function<void()>;

template <class T>
T* raw(thrust::device_vector<T>& vector) {
  return thrust::raw_pointer_cast(vector.data());
}

// Floats in [0, 1) and integers of any value, from SplitMix64.
template <class T>
struct Random {
  __device__ T operator()(std::uint64_t index) const {
    std::uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    bits ^= bits >> 31;
    return std::is_floating_point_v<T> ? static_cast<T>((bits >> 40) * 0x1p-24F) : static_cast<T>(bits);
  }
};

template <class T>
thrust::device_vector<T> random_vector(std::size_t count) {
  thrust::device_vector<T> vector(count);
  thrust::tabulate(vector.begin(), vector.end(), Random<T>{});
  return vector;
}

// Long enough for the host to queue the timed work behind it.
__global__ void hold_stream() {
  for (const long long start = clock64(); clock64() - start < 500'000;) {
  }
}

// Reads, since writing would leave dirty lines for the timed work to pay for.
__global__ void evict(const unsigned* words, unsigned* sink) {
  if (words[blockIdx.x * blockDim.x + threadIdx.x] == 0) *sink = 1;
}

class Timer {
 public:
  explicit Timer(std::size_t cache_bytes) : filler_(random_vector<unsigned>(cache_bytes)), sink_(1) {
    CHECK(cudaEventCreate(&start_));
    CHECK(cudaEventCreate(&stop_));
  }

  void measure(
      const std::string& peer, const Work& work, const Work& reset = [] {}) {
    constexpr int warm_ups = 3;
    constexpr int samples = 31;
    std::vector<float> times_ms(warm_ups + samples);
    for (float& time_ms : times_ms) {
      reset();
      hold_stream<<<1, 1>>>();
      evict<<<filler_.size() / 1024, 1024>>>(raw(filler_), raw(sink_));
      CHECK(cudaEventRecord(start_));
      work();
      CHECK(cudaEventRecord(stop_));
      CHECK(cudaEventSynchronize(stop_));
      CHECK(cudaGetLastError());
      CHECK(cudaEventElapsedTime(&time_ms, start_, stop_));
    }
    std::sort(times_ms.begin() + warm_ups, times_ms.end());
    members +=
        (members.empty() ? "\"" : ", \"") + peer + "\": " + std::to_string(1000 * times_ms[warm_ups + samples / 2]);
  }

  // CUB's calls are made once to size their scratch, which is allocated outside the timing.
  template <class Call>
  void measure_cub(
      const std::string& peer, const Call& call, const Work& reset = [] {}) {
    std::size_t bytes = 0;
    CHECK(call(nullptr, bytes));
    thrust::device_vector<char> scratch(bytes);
    measure(
        peer, [&] { CHECK(call(raw(scratch), bytes)); }, reset);
  }

  std::string members;

 private:
  thrust::device_vector<unsigned> filler_;
  thrust::device_vector<unsigned> sink_;
  cudaEvent_t start_{};
  cudaEvent_t stop_{};
};

void copy_and_sum(Timer& timer, int count) {
  auto in = random_vector<unsigned>(count);
  thrust::device_vector<unsigned> out(count);
  timer.measure("copy",
                [&] { CHECK(cudaMemcpy(raw(out), raw(in), sizeof(unsigned) * count, cudaMemcpyDeviceToDevice)); });
  timer.measure_cub("cub_sum", [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceReduce::Sum(scratch, bytes, raw(in), raw(out), count);
  });
  timer.measure("thrust_sum", [&] { static_cast<void>(thrust::reduce(in.begin(), in.end())); });
}

void transpose(Timer& timer, cublasHandle_t blas, int n) {
  auto in = random_vector<float>(std::size_t{1} * n * n);
  thrust::device_vector<float> out(in.size());
  const float one = 1;
  const float zero = 0;
  timer.measure("transpose", [&] {
    CHECK(cublasSgeam(blas, CUBLAS_OP_T, CUBLAS_OP_N, n, n, &one, raw(in), n, &zero, raw(out), n, raw(out), n));
  });
}

// The default math mode keeps SGEMM in plain fp32.
void gemm(Timer& timer, cublasHandle_t blas, int n) {
  const std::size_t count = std::size_t{1} * n * n;
  auto inputs = random_vector<float>(2 * count);
  thrust::device_vector<float> c(count);
  const float one = 1;
  const float zero = 0;
  timer.measure("gemm", [&] {
    CHECK(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, raw(inputs), n, raw(inputs) + count, n, &zero,
                      raw(c), n));
  });
}

void tensor_product(Timer& timer, cublasHandle_t blas, int n) {
  const std::size_t count = std::size_t{1} * n * n;
  thrust::device_vector<__nv_bfloat16> inputs = random_vector<float>(2 * count);
  thrust::device_vector<__nv_bfloat16> c(count);
  const float one = 1;
  const float zero = 0;
  timer.measure("tensor", [&] {
    CHECK(cublasGemmEx(blas, CUBLAS_OP_T, CUBLAS_OP_N, n, n, n, &one, raw(inputs), CUDA_R_16BF, n, raw(inputs) + count,
                       CUDA_R_16BF, n, &zero, raw(c), CUDA_R_16BF, n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  });
}

void histogram(Timer& timer, int count) {
  auto in = random_vector<unsigned char>(count);
  thrust::device_vector<unsigned> bins(256);
  timer.measure_cub("histogram", [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, raw(in), raw(bins), 257, 0, 256, count);
  });
}

void merge_sort(Timer& timer, int count) {
  const auto unsorted = random_vector<unsigned>(count);
  auto keys = unsorted;
  const auto sort = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceMergeSort::SortKeys(scratch, bytes, raw(keys), count, thrust::less<unsigned>());
  };
  timer.measure_cub("merge_sort", sort, [&] { keys = unsorted; });
}

void transfer(Timer& timer, int count) {
  auto device = random_vector<unsigned>(count);
  const std::size_t bytes = sizeof(unsigned) * count;
  void* host = nullptr;
  CHECK(cudaMallocHost(&host, bytes));
  timer.measure("to_host", [&] { CHECK(cudaMemcpyAsync(host, raw(device), bytes, cudaMemcpyDeviceToHost)); });
  timer.measure("to_device", [&] { CHECK(cudaMemcpyAsync(raw(device), host, bytes, cudaMemcpyHostToDevice)); });
  CHECK(cudaFreeHost(host));
}

}  // namespace

// kernels.py defines the sizes, and gives the studies the same ones.
int main() {
  cudaDeviceProp card{};
  CHECK(cudaGetDeviceProperties(&card, 0));
  cublasHandle_t blas{};
  CHECK(cublasCreate(&blas));
  Timer timer(card.l2CacheSize);
  copy_and_sum(timer, STREAM_N);
  transpose(timer, blas, TRANSPOSE_N);
  gemm(timer, blas, GEMM_N);
  tensor_product(timer, blas, GEMM_N);
  histogram(timer, HISTOGRAM_N);
  merge_sort(timer, BITONIC_N);
  transfer(timer, TRANSFER_N);
  std::printf("{\"card\": \"%s\", \"median_us\": {%s}}\n", card.name, timer.members.c_str());
}
