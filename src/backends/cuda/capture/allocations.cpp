#include "backends/cuda/capture/allocations.h"

#include <algorithm>

namespace warpsweep::cuda {

Extent Extent::hull_with(Extent other) const {
  if (bytes == 0 || other.bytes == 0) return bytes == 0 ? other : *this;
  return between(std::min(address, other.address), std::max(end(), other.end()));
}

// Those that it overlaps went with their context.
void Allocations::add(Extent extent, MemoryKind kind) {
  if (const auto stale = around(extent.address)) remove({stale->extent.address, 1});
  remove(extent);
  entries_[extent.address] = {extent, kind};
}

void Allocations::remove(Extent extent) {
  const auto last = entries_.lower_bound(extent.end());
  for (auto entry = entries_.lower_bound(extent.address); entry != last; entry = entries_.erase(entry))
    arrays_.erase(arrays_.lower_bound(entry->first), arrays_.lower_bound(entry->second.extent.end()));
}

std::optional<Allocation> Allocations::around(CUdeviceptr pointer) const {
  auto first = entries_.upper_bound(pointer);
  if (first == entries_.begin()) return std::nullopt;
  auto last = --first;
  if (!first->second.extent.holds(pointer)) return std::nullopt;
  const auto touch = [](auto low, auto high) {
    return low->second.kind == MemoryKind::mapped && high->second.kind == MemoryKind::mapped &&
           low->second.extent.end() == high->first;
  };
  while (first != entries_.begin() && touch(std::prev(first), first)) --first;
  while (std::next(last) != entries_.end() && touch(last, std::next(last))) ++last;
  return Allocation{first->second.extent.hull_with(last->second.extent), first->second.kind};
}

bool Allocations::is_pinned(CUdeviceptr pointer) const {
  return around(pointer).value_or(Allocation{}).kind == MemoryKind::pinned;
}

Extent Allocations::span() const {
  return entries_.empty() ? Extent{} : entries_.begin()->second.extent.hull_with(entries_.rbegin()->second.extent);
}

std::vector<Extent> Allocations::extents_of(MemoryKind kind) const {
  std::vector<Extent> extents;
  for (const auto& [address, allocation] : entries_) {
    if (allocation.kind == kind) extents.push_back(allocation.extent);
  }
  return extents;
}

std::size_t Allocations::largest_bytes() const {
  std::size_t largest = 0;
  for (auto entry = entries_.begin(); entry != entries_.end();) {
    const Extent whole = around(entry->first).value_or(entry->second).extent;
    largest = std::max(largest, whole.bytes);
    entry = entries_.lower_bound(std::max(whole.end(), entry->first + 1));
  }
  return largest;
}

void Allocations::note_written(Extent extent) {
  constexpr std::size_t small_bytes = 16 << 20;  // So much around a pointer is saved in any case.
  const auto allocation = extent.bytes > small_bytes ? around(extent.address) : std::nullopt;
  // To write most of a pool is to clear it.
  if (!allocation || extent.end() > allocation->extent.end() || 2 * extent.bytes > allocation->extent.bytes) return;
  if (const auto old = array_around(extent.address)) {
    if (old->end() >= extent.end()) return;  // A part of an array is written again.
    arrays_.erase(old->address);
  }
  arrays_.erase(arrays_.lower_bound(extent.address), arrays_.lower_bound(extent.end()));
  arrays_[extent.address] = extent;
}

std::optional<Extent> Allocations::array_around(CUdeviceptr pointer) const {
  const auto next = arrays_.upper_bound(pointer);
  if (next == arrays_.begin() || !std::prev(next)->second.holds(pointer)) return std::nullopt;
  return std::prev(next)->second;
}

}  // namespace warpsweep::cuda
