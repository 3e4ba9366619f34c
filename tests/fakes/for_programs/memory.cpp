// The device, its memory and its arrays. It reads 1000 bytes in a nanosecond.
//   FAKE_FREE_BYTES   what the card has free
#include <dlfcn.h>
#include <sys/mman.h>

#include <cstring>
#include <map>
#include <vector>

#include "../fake.h"
#include "card.h"

struct CUarray_st {
  CUDA_ARRAY3D_DESCRIPTOR shape;
  std::vector<char> texels;
};

namespace {

struct Allocation {
  std::size_t bytes;
  CUmemorytype type;
};

auto& allocations = *new std::map<CUdeviceptr, Allocation>;
CUtexObject last_handle = 0;

CUdeviceptr allocate(std::size_t bytes, CUmemorytype type) {
  void* const place = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return allocations.insert_or_assign(reinterpret_cast<CUdeviceptr>(place), Allocation{bytes, type}).first->first;
}

CUresult release(CUdeviceptr address) {
  munmap(bytes_at(address), allocations.extract(address).mapped().bytes);
  return CUDA_SUCCESS;
}

const std::pair<const CUdeviceptr, Allocation>* allocation_of(CUdeviceptr address, std::size_t bytes = 1) {
  const auto next = allocations.upper_bound(address);
  if (next == allocations.begin()) return nullptr;
  const auto& entry = *std::prev(next);
  return address - entry.first + bytes <= entry.second.bytes ? &entry : nullptr;
}

CUresult copy_if(bool is_valid, void* to, const void* from, std::size_t bytes) {
  if (is_valid) std::memcpy(to, from, bytes);
  return is_valid ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

}  // namespace

Listener& listener() {
  static Listener& only = *new Listener;
  return only;
}

// NOLINTBEGIN(readability-*): the names and signatures are NVIDIA's
extern "C" {

CUresult cuInit(unsigned) {
  if (mmap(bytes_at(heap_start), heap_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE,
           -1, 0) == MAP_FAILED)
    return CUDA_ERROR_OUT_OF_MEMORY;
  if (const char* const library = std::getenv("CUDA_INJECTION64_PATH"))
    reinterpret_cast<int (*)()>(dlsym(dlopen(library, RTLD_NOW), "InitializeInjection"))();
  return CUDA_SUCCESS;
}

ANSWERS(CUDA_SUCCESS, cuCtxGetDevice, CUdevice*)
ANSWERS(CUDA_SUCCESS, cuCtxGetCurrent, CUcontext*)
ANSWERS(CUDA_SUCCESS, cuCtxSetCurrent, CUcontext)
ANSWERS(CUDA_SUCCESS, cuCtxGetId, CUcontext, unsigned long long*)
ANSWERS(answer(text, "a refusal of the fake card"), cuGetErrorString, CUresult, const char** text)
ANSWERS(answer(limit, heap_bytes), cuCtxGetLimit, size_t* limit, CUlimit)
ANSWERS(copy_if(true, name, "Fake card", 10), cuDeviceGetName, char* name, int, CUdevice)
ANSWERS(release(reinterpret_cast<CUdeviceptr>(address)), cuMemFreeHost, void* address)
ANSWERS(CUDA_ERROR_NOT_SUPPORTED, cuMemsetD2D8, CUdeviceptr, size_t, unsigned char, size_t, size_t)
ANSWERS(CUDA_ERROR_NOT_SUPPORTED, cuMemsetD2D16, CUdeviceptr, size_t, unsigned short, size_t, size_t)
ANSWERS(CUDA_ERROR_NOT_SUPPORTED, cuMemsetD2D32, CUdeviceptr, size_t, unsigned, size_t, size_t)
ANSWERS(CUDA_ERROR_NOT_SUPPORTED, cuMipmappedArrayGetLevel, CUarray*, CUmipmappedArray, unsigned)
ANSWERS(answer(shape, array->shape), cuArray3DGetDescriptor, CUDA_ARRAY3D_DESCRIPTOR* shape, CUarray array)
ANSWERS(cuMemcpyDtoH(to, from, bytes), cuMemcpyDtoHAsync, void* to, CUdeviceptr from, size_t bytes, CUstream)

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice) {
  const std::map<CUdevice_attribute, int> facts{{CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 1'000'000},
                                                {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 4000},
                                                {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 1 << 20},
                                                {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 2048}};
  return answer(value, facts.at(which));
}

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  return answer(total, *free = std::stoull(setting("FREE_BYTES", "8000000000")));
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  return traced("cuMemAlloc_v2", cuMemAlloc_v2_params{address, bytes},
                [&](auto) { return answer(address, allocate(bytes, CU_MEMORYTYPE_DEVICE)); });
}

CUresult cuMemHostAlloc(void** address, size_t bytes, unsigned flags) {
  return traced("cuMemHostAlloc", cuMemHostAlloc_params{address, bytes, flags},
                [&](auto) { return answer(address, bytes_at(allocate(bytes, CU_MEMORYTYPE_HOST))); });
}

CUresult cuMemAllocManaged(CUdeviceptr* address, size_t bytes, unsigned flags) {
  return traced("cuMemAllocManaged", cuMemAllocManaged_params{address, bytes, flags},
                [&](auto) { return answer(address, allocate(bytes, CU_MEMORYTYPE_DEVICE)); });
}

CUresult cuMemFree(CUdeviceptr address) { return traced("cuMemFree_v2", address, release); }

CUresult cuPointerGetAttribute(void* type, CUpointer_attribute, CUdeviceptr address) {
  const auto* found = allocation_of(address);
  return found ? answer(static_cast<unsigned*>(type), found->second.type) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemGetAddressRange(CUdeviceptr* start, size_t* bytes, CUdeviceptr address) {
  const auto* found = allocation_of(address);
  if (!found) return CUDA_ERROR_NOT_FOUND;
  *bytes = found->second.bytes;
  return answer(start, found->first);
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes) {
  return traced("cuMemcpyDtoH_v2", cuMemcpyDtoH_v2_params{to, from, bytes},
                [&](auto) { return copy_if(allocation_of(from, bytes), to, bytes_at(from), bytes); });
}

// Between unified addresses, of rows without gaps.
CUresult cuMemcpy2D(const CUDA_MEMCPY2D* copy) {
  return traced("cuMemcpy2D_v2", cuMemcpy2D_v2_params{copy}, [&](auto) {
    return copy_if(true, bytes_at(copy->dstDevice), bytes_at(copy->srcDevice), copy->WidthInBytes * copy->Height);
  });
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t bytes) {
  return traced("cuMemcpyHtoD_v2", cuMemcpyHtoD_v2_params{to, from, bytes},
                [&](auto) { return copy_if(allocation_of(to, bytes), bytes_at(to), from, bytes); });
}

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copy_if(allocation_of(to, bytes) && allocation_of(from, bytes), bytes_at(to), bytes_at(from), bytes);
}

CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t bytes) {
  std::memset(bytes_at(to), value, bytes);
  return CUDA_SUCCESS;
}

// Of floats, in one or two dimensions.
CUresult cuArray3DCreate(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* shape) {
  const std::size_t texels = shape->Width * std::max<std::size_t>(shape->Height, 1);
  return answer(array, new CUarray_st{*shape, std::vector<char>(texels * shape->NumChannels * sizeof(float))});
}

CUresult cuArrayDestroy(CUarray array) {
  return traced("cuArrayDestroy", array, [](CUarray old) {
    delete old;
    return CUDA_SUCCESS;
  });
}

char* fakeTexels(CUarray array) { return array->texels.data(); }

CUresult cuMemcpy3D(const CUDA_MEMCPY3D* copy) {
  const std::size_t bytes = copy->WidthInBytes * copy->Height * copy->Depth;
  const bool is_inward = copy->dstMemoryType == CU_MEMORYTYPE_ARRAY;
  std::vector<char>& texels = (is_inward ? copy->dstArray : copy->srcArray)->texels;
  return is_inward ? copy_if(bytes == texels.size(), texels.data(), bytes_at(copy->srcDevice), bytes)
                   : copy_if(bytes == texels.size(), bytes_at(copy->dstDevice), texels.data(), bytes);
}

CUresult cuTexObjectCreate(CUtexObject* handle, const CUDA_RESOURCE_DESC* resource, const CUDA_TEXTURE_DESC* reading,
                           const CUDA_RESOURCE_VIEW_DESC* view) {
  return traced("cuTexObjectCreate", cuTexObjectCreate_params{handle, resource, reading, view},
                [&](auto) { return answer(handle, ++last_handle); });
}

CUresult cuSurfObjectCreate(CUsurfObject* handle, const CUDA_RESOURCE_DESC* resource) {
  return traced("cuSurfObjectCreate", cuSurfObjectCreate_params{handle, resource},
                [&](auto) { return answer(handle, ++last_handle); });
}
}
// NOLINTEND(readability-*)
