#pragma once

#include <cuda.h>

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace warpsweep::cuda {

struct Extent {
  CUdeviceptr address = 0;
  std::size_t bytes = 0;

  static Extent between(CUdeviceptr start, CUdeviceptr end) { return {start, end - start}; }
  CUdeviceptr end() const { return address + bytes; }
  bool holds(CUdeviceptr pointer) const { return pointer - address < bytes; }
  Extent hull_with(Extent other) const;  // An empty one adds nothing.
};

enum class MemoryKind : std::uint8_t { plain, mapped, managed, pinned, heap };

struct Allocation {
  Extent extent;
  MemoryKind kind = MemoryKind::plain;
};

// The memory that a program has allocated.
class Allocations {
 public:
  void add(Extent extent, MemoryKind kind);
  void remove(Extent extent);  // All that begin in it.

  std::optional<Allocation> around(CUdeviceptr pointer) const;  // Mappings that touch are one allocation.
  bool is_pinned(CUdeviceptr pointer) const;
  Extent span() const;
  std::vector<Extent> extents_of(MemoryKind kind) const;
  std::size_t largest_bytes() const;

  // A pool does not tell where its arrays lie. But what one copy, fill or launch writes is likely one array.
  void note_written(Extent extent);
  std::optional<Extent> array_around(CUdeviceptr pointer) const;

 private:
  std::map<CUdeviceptr, Allocation> entries_;
  std::map<CUdeviceptr, Extent> arrays_;  // They do not overlap.
};

}  // namespace warpsweep::cuda
