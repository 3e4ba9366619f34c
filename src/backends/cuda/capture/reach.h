#pragma once

#include <cstring>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "backends/cuda/capture/driver.h"

namespace warpsweep::cuda {

struct Extent {
  CUdeviceptr address = 0;
  std::size_t bytes = 0;

  bool holds(CUdeviceptr pointer) const { return pointer - address < bytes; }
};

enum class MemoryKind : std::uint8_t { plain, mapped, managed, pinned };

// The memory that a program's kernels can reach.
class Allocations {
 public:
  void add(Extent extent, MemoryKind kind);
  void remove(Extent extent);  // All that begin in it.

  // Mappings that touch are one allocation.
  std::optional<Extent> around(CUdeviceptr pointer) const;
  MemoryKind kind_of(Extent allocation) const;
  Extent span() const;

 private:
  struct Entry {
    std::size_t bytes;
    MemoryKind kind;
  };
  std::map<CUdeviceptr, Entry> entries_;
};

// All the memory that can be reached from some pointers and variables. It throws capture::Refusal.
class Reach {
 public:
  struct Block {
    std::size_t bytes = 0;
    std::string variable;  // Empty for an allocation, and for a variable that is reached through a pointer.
  };

  explicit Reach(const Allocations& allocations) : allocations_(allocations) {}

  void add_variable(const std::string& symbol, Extent extent) { add(extent, symbol); }
  // False where the word is no pointer to the device's memory.
  bool add_pointer(CUdeviceptr word);

  const std::map<CUdeviceptr, Block>& blocks() const { return blocks_; }
  bool is_reached_through_memory(CUdeviceptr block) const { return pointed_to_.contains(block); }

 private:
  Block* block_around(CUdeviceptr pointer);
  void add(Extent first, std::string variable);

  const Allocations& allocations_;
  std::map<CUdeviceptr, Block> blocks_;
  std::set<CUdeviceptr> pointed_to_;
  std::uint64_t bytes_ = 0;
};

// Whether it is pinned memory of the host, which a replay would put on the card.
bool is_on_host(CUdeviceptr word);

// The words at multiples of 8 bytes.
void for_each_word(std::string_view bytes, const auto& visit) {
  for (std::size_t offset = 0; offset + sizeof(CUdeviceptr) <= bytes.size(); offset += sizeof(CUdeviceptr)) {
    CUdeviceptr word = 0;
    std::memcpy(&word, &bytes[offset], sizeof word);
    visit(word);
  }
}

}  // namespace warpsweep::cuda
