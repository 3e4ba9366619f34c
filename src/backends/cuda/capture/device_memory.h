// Reads and copies what kernels can reach. The device must be idle. All of it throws capture::Refusal.
#pragma once

#include <span>

#include "backends/cuda/capture/allocations.h"

namespace warpsweep::cuda {

// An allocation of the library's own.
class OwnMemory {
 public:
  OwnMemory(std::size_t bytes, MemoryKind kind);  // Plain or pinned.
  OwnMemory(const OwnMemory&) = delete;
  OwnMemory& operator=(const OwnMemory&) = delete;
  ~OwnMemory();

  Extent extent() const { return allocation_.extent; }

 private:
  Allocation allocation_;
};

// What the library may take of the device. The program may allocate meanwhile, or another on the same card.
std::size_t spare_bytes();

void read_memory(CUdeviceptr address, std::span<char> bytes);
void write_memory(CUdeviceptr address, std::span<const char> bytes);
void copy_memory(Extent from, CUdeviceptr to);

}  // namespace warpsweep::cuda
