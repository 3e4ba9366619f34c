#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include <cstdio>

struct Scramble {
  __device__ unsigned operator()(unsigned value) const { return value * 2654435761U >> 12; }
};

int main() {
  thrust::device_vector<unsigned> values(1 << 20, 7);
  thrust::sequence(values.begin(), values.end());
  thrust::transform(values.begin(), values.end(), values.begin(), Scramble{});
  thrust::sort(values.begin(), values.end());
  thrust::inclusive_scan(values.begin(), values.end(), values.begin());
  std::printf("%u\n", thrust::reduce(values.begin(), values.end()));
}
