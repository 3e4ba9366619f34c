#include "backends/cuda/capture/snapshot.h"

#include <utility>

#include "capture/kernel_record.h"

namespace warpsweep::cuda {

// Those that it overlaps went with their context.
void Allocations::add(Extent extent, bool is_mapped) {
  if (const auto stale = around(extent.address)) remove({stale->address, 1});
  remove(extent);
  entries_[extent.address] = {extent.bytes, is_mapped};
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
    return low->second.is_mapped && high->second.is_mapped && low->first + low->second.bytes == high->first;
  };
  while (first != entries_.begin() && touch(std::prev(first), first)) --first;
  while (std::next(last) != entries_.end() && touch(last, std::next(last))) ++last;
  return Extent{first->first, last->first + last->second.bytes - first->first};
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

Snapshot::Block* Snapshot::block_around(CUdeviceptr pointer) {
  auto found = blocks_.upper_bound(pointer);
  if (found == blocks_.begin()) return nullptr;
  --found;
  return Extent{found->first, found->second.data.size()}.holds(pointer) ? &found->second : nullptr;
}

bool Snapshot::add_pointer(CUdeviceptr word) {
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

void Snapshot::add(Extent first, std::string variable) {
  const Extent span = allocations_.span();
  std::map<CUdeviceptr, std::size_t> waiting{{first.address, first.bytes}};
  while (!waiting.empty()) {
    const auto [address, bytes] = *waiting.begin();
    waiting.erase(waiting.begin());
    if (block_around(address)) continue;
    capture::KernelRecord::require_room(bytes_ + bytes);
    Block block{std::string(bytes, '\0'), std::exchange(variable, "")};
    const CUresult result = driver().cuMemcpyDtoH(block.data.data(), address, bytes);
    if (result == CUDA_ERROR_INVALID_VALUE) continue;  // It went with its context.
    require(result);
    for_each_word(block.data, [&](CUdeviceptr word) {
      if (const auto reached = span.holds(word) ? allocations_.around(word) : std::nullopt)
        waiting.emplace(reached->address, reached->bytes);
    });
    bytes_ += bytes;
    blocks_.emplace(address, std::move(block));
  }
}

void Snapshot::restore() const {
  require(driver().cuCtxSynchronize());
  for (const auto& [address, block] : blocks_)
    require(driver().cuMemcpyHtoD(address, block.data.data(), block.data.size()));
  require(driver().cuCtxSynchronize());
}

}  // namespace warpsweep::cuda
