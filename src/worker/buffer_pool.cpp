#include "worker/buffer_pool.h"

#include <algorithm>

namespace warpsweep {
namespace {

// Wide enough for an overrun by some rows of an image, and a multiple of every device's alignment.
std::int64_t guard_bytes_for(const Buffer& buffer, const DeviceInfo& device) {
  constexpr std::int64_t step = 64 << 10;
  const std::int64_t room = (device.max_buffer_bytes - buffer.bytes()) / 2 / step * step;
  return std::min(std::clamp(round_up(buffer.bytes() / 16, step), step, 32 * step), room);
}

}  // namespace

void BufferPool::trim(std::size_t in_use, std::int64_t budget_bytes) {
  constexpr std::size_t most_buffers = 256;
  std::int64_t held_bytes = 0;
  for (const GuardedBuffer& buffer : buffers_) held_bytes += buffer.description().bytes();
  while (buffers_.size() > in_use && (held_bytes > budget_bytes || buffers_.size() > most_buffers)) {
    held_bytes -= buffers_.back().description().bytes();
    buffers_.pop_back();
  }
}

GuardedBuffer& BufferPool::add(const Buffer& description, std::size_t in_use) {
  const auto guard_bytes = has_guards_ ? std::optional(guard_bytes_for(description, device_)) : std::nullopt;
  std::erase_if(buffers_, [&](const GuardedBuffer& held) {
    const auto& placement = held.description().placement;
    return placement && description.placement && placement->with_guards.overlaps(description.placement->with_guards);
  });
  trim(in_use, device_.memory_bytes / 3 - description.bytes());
  try {
    return buffers_.emplace_front(support_, description, seed_, guard_bytes);
  } catch (const OutOfMemory&) {
    trim(in_use, 0);
    return buffers_.emplace_front(support_, description, seed_, guard_bytes);
  }
}

std::vector<GuardedBuffer*> BufferPool::acquire(const std::vector<Buffer>& descriptions) {
  std::vector<GuardedBuffer*> acquired;
  for (const Buffer& description : descriptions) {
    const auto held = std::ranges::find(buffers_, description, &GuardedBuffer::description);
    if (held != buffers_.end()) buffers_.splice(buffers_.begin(), buffers_, held);
    acquired.push_back(held != buffers_.end() ? &*held : &add(description, acquired.size()));
  }
  return acquired;
}

}  // namespace warpsweep
