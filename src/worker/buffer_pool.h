#pragma once

#include <list>

#include "worker/guarded_buffer.h"

namespace warpsweep {

// Keeps buffers by their description, so that variants share data and it is filled once.
class BufferPool {
 public:
  BufferPool(SupportKernels& support, const DeviceInfo& device, std::uint64_t seed, bool has_guards)
      : support_(support), device_(device), seed_(seed), has_guards_(has_guards) {}

  // Valid until the next call, which may drop other plans' buffers to make room.
  std::vector<GuardedBuffer*> acquire(const std::vector<Buffer>& descriptions);
  void clear() { buffers_.clear(); }

 private:
  GuardedBuffer& add(const Buffer& description, std::size_t in_use);
  void trim(std::size_t in_use, std::int64_t budget_bytes);

  SupportKernels& support_;
  const DeviceInfo& device_;
  std::uint64_t seed_;
  bool has_guards_;
  std::list<GuardedBuffer> buffers_;  // The most recently used first.
};

}  // namespace warpsweep
