// Programs that hold their data in other ways than plain allocations. The argument chooses one. Each prints a checksum.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

constexpr int n = 1 << 20;
constexpr int side = 1024;

__device__ int item() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void ramp(float* out, size_t count) {
  for (size_t i = item(); i < count; i += size_t{gridDim.x} * blockDim.x) out[i] = 1 + i % 1021 / 7.f;
}
__global__ void add(float* out, const float* in) { out[item()] += in[item()]; }
__global__ void gather(float* out, const float* table, size_t count) { out[item()] = table[item() * 2654435761ULL % count]; }
__global__ void sum_all(float* out, const float* in, size_t count) {
  float sum = 0;
  for (size_t i = item(); i < count; i += n) sum += in[i];
  out[item()] = sum;
}

struct Textures {
  cudaTextureObject_t linear, pitched, flat, solid, mipmap;
};
__global__ void sample(float* out, Textures all) {
  const float x = item() % side * 0.7f, y = item() / side * 0.9f;
  out[item()] = tex1Dfetch<float>(all.linear, item()) + tex2D<float>(all.pitched, x, y) +
                tex2D<float4>(all.flat, x / 300, y / 300).y + tex3D<float>(all.solid, x / 12, y / 15, 3.3f) +
                tex2DLod<float>(all.mipmap, x / side, y / side, 1.5f);
}
__global__ void sample_listed(float* out, const cudaTextureObject_t* list) { out[item()] = tex1Dfetch<float>(list[0], item()); }
__global__ void brighten(cudaSurfaceObject_t canvas) {
  const int x = item() % side, y = item() / side;
  surf2Dwrite(surf2Dread<float>(canvas, 4 * x, y) + x, canvas, 4 * x, y);
}

struct Shape {
  float size;
  Shape* next;
  __device__ virtual float area(float scale) const = 0;
};
struct Square : Shape {
  __device__ float area(float scale) const override { return size * size * scale; }
};
struct Disc : Shape {
  __device__ float area(float scale) const override { return 3.14f * size * size * scale; }
};
__global__ void create(Shape** list, float** counts) {
  *list = nullptr;
  for (int i = 0; i < 20; ++i) {
    Shape* shape = i % 3 ? static_cast<Shape*>(new Square) : new Disc;
    shape->size = i, shape->next = *list, *list = shape;
  }
  *counts = static_cast<float*>(malloc(n * sizeof(float)));
  memset(*counts, 0, n * sizeof(float));
}
__global__ void measure(float* out, Shape** list, float** counts) {
  float sum = ++(*counts)[item()];
  for (const Shape* shape = *list; shape; shape = shape->next) sum += shape->area(item() % 9);
  out[item()] = sum;
}

__global__ void gate(volatile int* flag) {
  for (int i = 0; i < 5'000'000 && *flag == 0; ++i) __nanosleep(1000);
  if (*flag == 0) printf("the gate gave up\n");
}

struct Stats {
  int count;
  float mean;
};
__global__ void typed(void* bf16, void* f16, Stats* stats, unsigned* sum, int* whole, const float* in) {
  const float value = in[item()];
  static_cast<__nv_bfloat16*>(bf16)[item()] = __float2bfloat16(value);
  static_cast<__half*>(f16)[item()] = __float2half(value);
  stats[item()] = {item() + 1, value / 3};
  whole[item()] = value * 1e6f;
  if (item() % 1024 != 0) return;
  for (unsigned old = *sum, seen = ~old; seen != old;)
    seen = old, old = atomicCAS(sum, seen, __float_as_uint(__uint_as_float(seen) + value));
}

void check(cudaError_t result) {
  if (result != cudaSuccess) std::puts(cudaGetErrorString(result)), std::exit(1);
}

template <class Item = float>
Item* allocate(size_t count) {
  Item* place = nullptr;
  check(cudaMalloc(&place, count * sizeof(Item)));
  return place;
}

float* filled(float* place, size_t count) {
  ramp<<<2048, 256>>>(place, count);
  return place;
}

void print(const float* out) {
  std::vector<float> values(n);
  check(cudaMemcpy(values.data(), out, n * sizeof(float), cudaMemcpyDefault));
  double sum = 0;
  for (int i = 0; i < n; ++i) sum += values[i] * (1 + i % 5);
  std::printf("%.17g\n", sum);
}

// Most of the card, and full of other data.
void pool(float* out) {
  size_t free = 0, total = 0;
  cudaMemGetInfo(&free, &total);
  const size_t count = free / 4 / 10 * 7 / n * n, table_count = size_t{128} << 20;
  float* const all = allocate(count);
  check(cudaMemset(all, 0x41, count * sizeof(float)));
  float* const table = filled(all + count / 2, table_count);
  for (int i = 0; i < 20; ++i) {
    gather<<<n / 32, 32>>>(all + count / 4, table, table_count);
    add<<<n / 32, 32>>>(all, all + count / 4);
  }
  check(cudaMemcpy(out, all, n * sizeof(float), cudaMemcpyDefault));
}

void host(float* out) {
  float *pinned = nullptr, *managed = nullptr, *registered = static_cast<float*>(std::calloc(n, sizeof(float)));
  check(cudaMallocHost(&pinned, n * sizeof(float)));
  check(cudaMallocManaged(&managed, n * sizeof(float)));
  check(cudaHostRegister(registered, n * sizeof(float), 0));
  for (int i = 0; i < n; ++i) pinned[i] = i % 77 + 0.5f, managed[i] = 1;
  for (int i = 0; i < 3; ++i) {
    add<<<n / 32, 32>>>(registered, pinned);
    gather<<<n / 32, 32>>>(managed, registered, n);
    sum_all<<<n / 32, 32>>>(out, managed, n);
  }
}

cudaTextureObject_t texture_of(const cudaResourceDesc& resource, bool is_filtered, bool is_normalized) {
  cudaTextureDesc reading{{cudaAddressModeMirror, cudaAddressModeBorder}};
  reading.filterMode = reading.mipmapFilterMode = is_filtered ? cudaFilterModeLinear : cudaFilterModePoint;
  reading.normalizedCoords = is_normalized;
  reading.borderColor[1] = 0.25f;
  reading.maxMipmapLevelClamp = 3;
  cudaTextureObject_t texture = 0;
  check(cudaCreateTextureObject(&texture, &resource, &reading, nullptr));
  return texture;
}

void fill(cudaArray_t array, const float* values, cudaExtent extent, size_t texel_bytes) {
  cudaMemcpy3DParms copy{};
  copy.srcPtr = {const_cast<float*>(values), extent.width * texel_bytes, extent.width, extent.height};
  copy.dstArray = array, copy.extent = extent, copy.kind = cudaMemcpyDeviceToDevice;
  check(cudaMemcpy3D(&copy));
}

cudaResourceDesc array_of(const float* values, cudaChannelFormatDesc format, cudaExtent extent, unsigned flags = 0) {
  cudaResourceDesc resource{cudaResourceTypeArray};
  check(cudaMalloc3DArray(&resource.res.array.array, &format, extent, flags));
  fill(resource.res.array.array, values, {extent.width, extent.height, std::max<size_t>(extent.depth, 1)}, format.y ? 16 : 4);
  return resource;
}

void textures(float* out) {
  float* const values = filled(allocate(n), n);
  const cudaChannelFormatDesc one = cudaCreateChannelDesc<float>();
  cudaResourceDesc linear{cudaResourceTypeLinear}, pitched{cudaResourceTypePitch2D}, mipmap{cudaResourceTypeMipmappedArray};
  linear.res.linear = {values, one, n * sizeof(float)};
  pitched.res.pitch2D = {values, one, 1000, side, side * sizeof(float)};
  check(cudaMallocMipmappedArray(&mipmap.res.mipmap.mipmap, &one, {256, 128, 0}, 4));
  for (unsigned level = 0; level < 4; ++level) {
    cudaArray_t array = nullptr;
    check(cudaGetMipmappedArrayLevel(&array, mipmap.res.mipmap.mipmap, level));
    fill(array, values + 64 * level, {256U >> level, 128U >> level, 1}, 4);
  }
  const cudaTextureObject_t gap = texture_of(linear, false, false);
  const Textures all{texture_of(linear, false, false), texture_of(pitched, true, false),
                     texture_of(array_of(values, cudaCreateChannelDesc<float4>(), {300, 200, 0}), true, true),
                     texture_of(array_of(values, one, {64, 64, 8}), true, false), texture_of(mipmap, true, true)};
  const cudaResourceDesc painted = array_of(values, one, {side, side, 0}, cudaArraySurfaceLoadStore);
  cudaSurfaceObject_t canvas = 0;
  check(cudaCreateSurfaceObject(&canvas, &painted));
  check(cudaDestroyTextureObject(gap));
  auto* const list = allocate<cudaTextureObject_t>(1);
  check(cudaMemcpy(list, &all, sizeof *list, cudaMemcpyDefault));
  sample_listed<<<n / 32, 32>>>(out, list);
  for (int i = 0; i < 3; ++i) {
    sample<<<n / 32, 32>>>(out, all);
    brighten<<<n / 32, 32>>>(canvas);
  }
  print(out);
  check(cudaMemcpy2DFromArray(out, 4 * side, painted.res.array.array, 0, 0, 4 * side, side, cudaMemcpyDefault));
}

void heap(float* out) {
  Shape** const list = allocate<Shape*>(1);
  float** const counts = allocate<float*>(1);
  create<<<1, 1>>>(list, counts);
  for (int i = 0; i < 3; ++i) measure<<<n / 32, 32>>>(out, list, counts);
}

void gated(float* out) {
  int* flag = nullptr;
  check(cudaMallocHost(&flag, sizeof *flag));
  for (size_t count = n; count < n + 3; ++count) {
    *flag = 0;
    gate<<<1, 1>>>(flag);
    filled(out, n);
    *flag = 1;
    check(cudaDeviceSynchronize());
  }
}

// The program changes a fill and a child graph before the launch.
void updated_graph(float* out) {
  float *const first = filled(allocate(n), n), *const second = allocate(n);
  const auto adding = [&](float* in) {
    void* arguments[] = {&out, &in};
    const cudaKernelNodeParams call{reinterpret_cast<void*>(add), n / 32, 32, 0, arguments};
    cudaGraph_t child = nullptr;
    cudaGraphNode_t node = nullptr;
    check(cudaGraphCreate(&child, 0));
    check(cudaGraphAddKernelNode(&node, child, nullptr, 0, &call));
    return child;
  };
  cudaGraph_t graph = nullptr;
  cudaGraphNode_t fill_node = nullptr, child_node = nullptr;
  cudaGraphExec_t runnable = nullptr;
  cudaMemsetParams fill{first, 0, 0x40400000, 4, n, 1};
  check(cudaGraphCreate(&graph, 0));
  check(cudaGraphAddMemsetNode(&fill_node, graph, nullptr, 0, &fill));
  check(cudaGraphAddChildGraphNode(&child_node, graph, &fill_node, 1, adding(first)));
  check(cudaGraphInstantiate(&runnable, graph));
  fill.dst = second;
  check(cudaGraphExecMemsetNodeSetParams(runnable, fill_node, &fill));
  check(cudaGraphExecChildGraphNodeSetParams(runnable, child_node, adding(second)));
  for (int i = 0; i < 3; ++i) check(cudaGraphLaunch(runnable, nullptr));
}

int main(int count, char** words) {
  const std::string task = words[1];
  float* const out = allocate(n);
  check(cudaMemset(out, 0, n * sizeof(float)));
  if (task == "pool") pool(out);
  if (task == "host") host(out);
  if (task == "textures") textures(out);
  if (task == "heap") heap(out);
  if (task == "gated") gated(out);
  if (task == "updated_graph") updated_graph(out);
  if (task == "typed")
    typed<<<n / 32, 32>>>(allocate(n / 2), allocate(n / 2), allocate<Stats>(n), allocate<unsigned>(1), allocate<int>(n), filled(out, n));
  if (task == "large") {
    const size_t values = std::atof(words[count - 1]) / sizeof(float);
    sum_all<<<n / 128, 128>>>(out, filled(allocate(values), values), values);
  }
  print(out);
}
