#include "backends/cuda/capture/reach.h"

#include <utility>

#include "backends/cuda/capture/scanner.h"
#include "capture/held_launch.h"

namespace warpsweep::cuda {

// Those that it overlaps went with their context.
void Allocations::add(Extent extent, MemoryKind kind) {
  if (const auto stale = around(extent.address)) remove({stale->address, 1});
  remove(extent);
  entries_[extent.address] = {extent.bytes, kind};
}

void Allocations::remove(Extent extent) {
  entries_.erase(entries_.lower_bound(extent.address), entries_.lower_bound(extent.address + extent.bytes));
}

std::optional<Extent> Allocations::around(CUdeviceptr pointer) const {
  auto first = entries_.upper_bound(pointer);
  if (first == entries_.begin()) return std::nullopt;
  auto last = --first;
  if (!Extent{first->first, first->second.bytes}.holds(pointer)) return std::nullopt;
  const auto touch = [](auto low, auto high) {
    return low->second.kind == MemoryKind::mapped && high->second.kind == MemoryKind::mapped &&
           low->first + low->second.bytes == high->first;
  };
  while (first != entries_.begin() && touch(std::prev(first), first)) --first;
  while (std::next(last) != entries_.end() && touch(last, std::next(last))) ++last;
  return Extent{first->first, last->first + last->second.bytes - first->first};
}

MemoryKind Allocations::kind_of(Extent allocation) const {
  const auto found = entries_.find(allocation.address);
  return found == entries_.end() ? MemoryKind::plain : found->second.kind;
}

Extent Allocations::span() const {
  if (entries_.empty()) return {};
  const auto& [address, last] = *entries_.rbegin();
  return {entries_.begin()->first, address + last.bytes - entries_.begin()->first};
}

bool is_on_host(CUdeviceptr word) {
  unsigned type = 0;
  return driver().cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, word) == CUDA_SUCCESS &&
         type == CU_MEMORYTYPE_HOST;
}

Reach::Block* Reach::block_around(CUdeviceptr pointer) {
  auto found = blocks_.upper_bound(pointer);
  if (found == blocks_.begin()) return nullptr;
  --found;
  return Extent{found->first, found->second.bytes}.holds(pointer) ? &found->second : nullptr;
}

bool Reach::add_pointer(CUdeviceptr word) {
  if (Block* const block = block_around(word)) {
    block->variable.clear();
    return true;
  }
  // The driver also knows memory that another process or a graph gave, but cuts mappings short.
  Extent extent = allocations_.around(word).value_or(Extent{});
  if (extent.bytes == 0 &&
      (is_on_host(word) || driver().cuMemGetAddressRange(&extent.address, &extent.bytes, word) != CUDA_SUCCESS))
    return false;
  add(extent, "");
  return true;
}

void Reach::add(Extent first, std::string variable) {
  const Extent span = allocations_.span();
  std::map<CUdeviceptr, std::size_t> waiting{{first.address, first.bytes}};
  while (!waiting.empty()) {
    const auto [address, bytes] = *waiting.begin();
    waiting.erase(waiting.begin());
    if (block_around(address)) continue;
    const MemoryKind kind = allocations_.kind_of({address, bytes});
    if (kind == MemoryKind::pinned) throw capture::Refusal("it can reach pinned memory of the host");
    // The host may write to it meanwhile, and a check would undo that.
    if (kind == MemoryKind::managed && capture::orders().task == capture::Task::apply)
      throw capture::Refusal("it can reach managed memory");
    capture::require_room(bytes_ + bytes);
    char first_byte = 0;
    if (driver().cuMemcpyDtoH(&first_byte, address, 1) == CUDA_ERROR_INVALID_VALUE)
      continue;  // It went with its context.
    for_each_word_within({address, bytes}, span, [&](CUdeviceptr word) {
      const auto reached = allocations_.around(word);
      if (reached && pointed_to_.insert(reached->address).second) waiting.emplace(reached->address, reached->bytes);
    });
    bytes_ += bytes;
    blocks_.emplace(address, Block{bytes, std::exchange(variable, "")});
  }
}

}  // namespace warpsweep::cuda
