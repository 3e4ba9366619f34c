// The code of the kernels that fake_host.py plays on the host. Every parameter has 8 bytes.
extern "C" {

__global__ void scale(float* out, const float* in, long n) {
  const long i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] += 2 * in[i];
}

__global__ void look_up(float* out, cudaTextureObject_t table) { out[threadIdx.x] = tex1D<float>(table, threadIdx.x); }

__global__ void paint(cudaSurfaceObject_t canvas) { surf1Dwrite(1.0f, canvas, 4 * threadIdx.x); }

__global__ void create(float** object) { *object = new float(3); }

__global__ void follow(float* out, float** object) { out[threadIdx.x] = **object; }

__global__ void wait_for_host(volatile int* flag) {
  for (int i = 0; i < 1000 && *flag == 0; ++i) __nanosleep(1000);
}
}
extern "C" __global__ void put(unsigned long long* table, unsigned long long half) { *table = 2 * half; }
extern "C" __global__ void count(float** table) { table[0][threadIdx.x] += 1; }
