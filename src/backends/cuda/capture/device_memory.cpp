#include "backends/cuda/capture/device_memory.h"

#include <array>
#include <bit>

#include "backends/cuda/capture/device_heap.h"
#include "backends/cuda/capture/driver.h"
#include "backends/cuda/capture/idle_device.h"
#include "backends/cuda/capture/own_kernels.h"

namespace warpsweep::cuda {

OwnMemory::OwnMemory(std::size_t bytes, MemoryKind kind) : allocation_{{0, bytes}, kind} {
  void* pinned = nullptr;
  require(kind == MemoryKind::pinned ? driver().cuMemHostAlloc(&pinned, bytes, CU_MEMHOSTALLOC_DEVICEMAP)
                                     : driver().cuMemAlloc(&allocation_.extent.address, bytes));
  if (pinned) allocation_.extent.address = reinterpret_cast<CUdeviceptr>(pinned);
}

// NOLINTNEXTLINE(bugprone-exception-escape): the driver was loaded when this was made.
OwnMemory::~OwnMemory() {
  if (has_stayed_busy()) return;  // To free is to wait.
  const CUdeviceptr address = allocation_.extent.address;
  allocation_.kind == MemoryKind::pinned ? driver().cuMemFreeHost(std::bit_cast<void*>(address))
                                         : driver().cuMemFree(address);
}

std::size_t spare_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  require(driver().cuMemGetInfo(&free, &total));
  return free - std::min(free, total / 16);
}

void read_memory(CUdeviceptr address, std::span<char> bytes) {
  if (!device_heap().holds(address)) return require(driver().cuMemcpyDtoH(bytes.data(), address, bytes.size()));
  const OwnMemory staging(bytes.size(), MemoryKind::plain);
  copy_memory({address, bytes.size()}, staging.extent().address);
  read_memory(staging.extent().address, bytes);
}

void write_memory(CUdeviceptr address, std::span<const char> bytes) {
  if (!device_heap().holds(address)) return require(driver().cuMemcpyHtoD(address, bytes.data(), bytes.size()));
  const OwnMemory staging(bytes.size(), MemoryKind::plain);
  write_memory(staging.extent().address, bytes);
  copy_memory(staging.extent(), address);
}

// The driver's own copies do not know the heap.
void copy_memory(Extent from, CUdeviceptr to) {
  if (device_heap().holds(from.address) || device_heap().holds(to)) {
    std::array<void*, 3> arguments{&to, &from.address, &from.bytes};
    require(driver().cuLaunchKernel(own_kernels().copy, 1024, 1, 1, 256, 1, 1, 0, nullptr, arguments.data(), nullptr));
  } else {
    require(driver().cuMemcpy(to, from.address, from.bytes));
  }
  require(driver().cuCtxSynchronize());
}

}  // namespace warpsweep::cuda
