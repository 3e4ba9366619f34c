// A libcuda.so.1 whose card keeps memory on the host and runs no kernel. A launch takes 10 µs and 1 ns a group.
//   FAKE_DRIVER, FAKE_ARCHITECTURE   12040 for CUDA 12.4, and 90 for sm_90
//   FAKE_CLOCK_MHZ                   what the card really runs at; it states 1500
//   FAKE_cuInit and so on            the error that this call returns
//   FAKE_FAULTING_THREADS            a launch with groups of this size faults, and so does every later call
//   FAKE_WATCHDOG                    1 for a card with a display; that fault is then its time limit
//   FAKE_PAGES_ON_DEMAND             0 as on WSL2
//   FAKE_MODULES                     a folder that gets each cubin that is loaded
//   FAKE_TAKEN_ONCE                  a file; while it exists, a fixed address is refused and the file is removed
#include <cuda.h>
#include <sys/mman.h>

#include <elf.h>
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <map>

#include "fake.h"

// It lacks what drivers before CUDA 12.8 lack.
#undef cuEventElapsedTime

struct CUfunc_st {
  std::string name;
};

struct CUevent_st {
  double time_us = 0;
};

namespace {

double now_us = 0;
CUresult lasting_error = CUDA_SUCCESS;

int number(const char* name, const char* otherwise = "0") { return std::stoi(setting(name, otherwise)); }

CUresult outcome(const char* call) {
  return lasting_error != CUDA_SUCCESS ? lasting_error : static_cast<CUresult>(number(call));
}

template <class Item>
CUresult answer(Item* place, auto value) {
  *place = static_cast<Item>(value);
  return CUDA_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-*, performance-no-int-to-ptr): the names and signatures are NVIDIA's
#define SUCCEEDS(name, ...) \
  CUresult name(__VA_ARGS__) { return outcome(#name); }

extern "C" {

SUCCEEDS(cuInit, unsigned)
SUCCEEDS(cuDeviceGet, CUdevice*, int)
SUCCEEDS(cuCtxSetCurrent, CUcontext)
SUCCEEDS(cuCtxGetCurrent, CUcontext*)
SUCCEEDS(cuMemFree, CUdeviceptr)
SUCCEEDS(cuMemFreeHost, void*)
SUCCEEDS(cuMemcpy3DAsync, const CUDA_MEMCPY3D*, CUstream)
SUCCEEDS(cuArray3DCreate, CUarray*, const CUDA_ARRAY3D_DESCRIPTOR*)
SUCCEEDS(cuSurfObjectCreate, CUsurfObject*, const CUDA_RESOURCE_DESC*)
SUCCEEDS(cuSurfObjectDestroy, CUsurfObject)
SUCCEEDS(cuArrayDestroy, CUarray)
CUresult cuTexObjectCreate(CUtexObject* handle, const CUDA_RESOURCE_DESC* /*resource*/,
                           const CUDA_TEXTURE_DESC* /*reading*/, const CUDA_RESOURCE_VIEW_DESC* /*view*/) {
  static CUtexObject last = 0;
  *handle = ++last;
  return outcome("cuTexObjectCreate");
}
SUCCEEDS(cuTexObjectDestroy, CUtexObject)
CUresult cuModuleLoadData(CUmodule* /*module*/, const void* image) {
  static int loaded = 0;
  const auto* header = static_cast<const Elf64_Ehdr*>(image);
  if (const std::string folder = setting("MODULES"); !folder.empty() && std::memcmp(image, ELFMAG, SELFMAG) == 0) {
    const std::uint64_t bytes = std::max(header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr),
                                         header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr));
    std::ofstream(folder + "/" + std::to_string(++loaded) + ".cubin")
        .write(static_cast<const char*>(image), static_cast<std::streamsize>(bytes));
  }
  return outcome("cuModuleLoadData");
}
SUCCEEDS(cuModuleUnload, CUmodule)
SUCCEEDS(cuFuncSetAttribute, CUfunction, CUfunction_attribute, int)
SUCCEEDS(cuStreamCreate, CUstream*, unsigned)
SUCCEEDS(cuStreamDestroy, CUstream)
SUCCEEDS(cuStreamSynchronize, CUstream)
SUCCEEDS(cuStreamWaitEvent, CUstream, CUevent, unsigned)
SUCCEEDS(cuMemCreate, CUmemGenericAllocationHandle*, size_t, const CUmemAllocationProp*, unsigned long long)
SUCCEEDS(cuMemMap, CUdeviceptr, size_t, size_t, CUmemGenericAllocationHandle, unsigned long long)
SUCCEEDS(cuMemSetAccess, CUdeviceptr, size_t, const CUmemAccessDesc*, size_t)
SUCCEEDS(cuEventDestroy, CUevent)
SUCCEEDS(cuEventSynchronize, CUevent)

CUresult cuDriverGetVersion(int* version) { return answer(version, number("DRIVER", "13000")); }
CUresult cuDeviceGetCount(int* count) { return answer(count, 1); }
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) { return answer(bytes, size_t{1} << 32U); }
CUresult cuGetErrorString(CUresult, const char** text) { return answer(text, "a staged failure"); }

CUresult cuGetErrorName(CUresult error, const char** name) {
  return answer(name, error == CUDA_ERROR_NO_DEVICE ? "CUDA_ERROR_NO_DEVICE" : nullptr);
}

CUresult cuDeviceGetName(char* name, int size, CUdevice) {
  std::strncpy(name, "Fake card", size);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice) {
  std::memset(uuid, 0x11, sizeof *uuid);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice) {
  const std::map<CUdevice_attribute, int> facts{
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, number("ARCHITECTURE", "90") / 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, number("ARCHITECTURE", "90") % 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_MODE,
       setting("LOCK").empty() ? CU_COMPUTEMODE_DEFAULT : CU_COMPUTEMODE_EXCLUSIVE_PROCESS},
      {CU_DEVICE_ATTRIBUTE_INTEGRATED, 0},
      {CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT, number("WATCHDOG")},
      {CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS, number("PAGES_ON_DEMAND", "1")},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 4},
      {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1'500'000},
      {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 0},
      {CU_DEVICE_ATTRIBUTE_WARP_SIZE, 32},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, INT32_MAX},
      {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 1 << 20}};
  return answer(value, facts.contains(which) ? facts.at(which) : 65536);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext*, CUdevice) {
  return claim_card() ? CUDA_SUCCESS : CUDA_ERROR_DEVICE_UNAVAILABLE;
}

CUresult cuMemHostAlloc(void** address, size_t bytes, unsigned) { return answer(address, std::calloc(bytes, 1)); }
CUresult cuMemAllocManaged(CUdeviceptr* address, size_t bytes, unsigned) { return cuMemAlloc(address, bytes); }

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  return bytes > size_t{1} << 30U ? CUDA_ERROR_OUT_OF_MEMORY
                                  : cuMemHostAlloc(reinterpret_cast<void**>(address), bytes, 0);
}

CUresult cuMemAddressReserve(CUdeviceptr* address, size_t bytes, size_t, CUdeviceptr wanted, unsigned long long) {
  void* const hint = std::remove(setting("TAKEN_ONCE").c_str()) == 0 ? nullptr : reinterpret_cast<void*>(wanted);
  void* const place = mmap(hint, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return answer(address, reinterpret_cast<CUdeviceptr>(place));
}

CUresult cuMemGetAllocationGranularity(size_t* bytes, const CUmemAllocationProp*, CUmemAllocationGranularity_flags) {
  return answer(bytes, 2 << 20);
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* bytes, CUmodule, const char*) {
  return cuMemAlloc(address, *bytes = 65536);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream) {
  std::memcpy(reinterpret_cast<void*>(to), reinterpret_cast<void*>(from), bytes);
  return outcome("cuMemcpyAsync");
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule, const char* name) {
  return answer(function, new CUfunc_st{name});
}

CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned threads, unsigned, unsigned,
                        unsigned, CUstream, void** arguments, void**) {
  now_us += 10 + 0.001 * x * y * z;
  if (function->name == "ws_watch") {
    const std::array<int, 3> cycles_and_ns{number("CLOCK_MHZ", "1500"), 1000, 0};
    std::memcpy(*static_cast<void**>(arguments[0]), &cycles_and_ns, sizeof cycles_and_ns);
  }
  if (!function->name.starts_with("ws_") && static_cast<int>(threads) == number("FAULTING_THREADS"))
    lasting_error = number("WATCHDOG") != 0 ? CUDA_ERROR_LAUNCH_TIMEOUT : CUDA_ERROR_ILLEGAL_ADDRESS;
  return outcome("cuLaunchKernel");
}

CUresult cuEventCreate(CUevent* event, unsigned) { return answer(event, new CUevent_st); }
CUresult cuEventRecord(CUevent event, CUstream) { return answer(&event->time_us, now_us); }
CUresult cuEventElapsedTime(float* ms, CUevent start, CUevent end) {
  return answer(ms, (end->time_us - start->time_us) / 1000);
}
}
// NOLINTEND(readability-*, performance-no-int-to-ptr)
