// The program of tests/data/version_1/capture/shift.json.
struct View {
  const int* data;
};

__device__ int offset = 5;

extern "C" __global__ void shift(int* out, View in) { out[threadIdx.x] = in.data[threadIdx.x] + offset * threadIdx.x; }

int main() {
  int *out = nullptr, *in = nullptr;
  cudaMalloc(&out, 256);
  cudaMalloc(&in, 256);
  cudaMemset(in, 1, 256);
  shift<<<1, 64>>>(out, {in});
  return cudaDeviceSynchronize();
}
