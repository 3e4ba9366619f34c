#pragma once

#include <cstdio>
#include <memory>

#include "backends/cuda/capture/device_memory.h"
#include "capture/fingerprint.h"

namespace warpsweep::cuda {

// A copy of some of the device's memory. It lies on the device where that has room to spare, and else in a file, so
// that it takes little of the host's memory. All but the destructor throw capture::Refusal.
class Backup {
 public:
  explicit Backup(Extent original);

  bool is_in_file() const { return file_ != nullptr; }

  // Each part lies within the original.
  void read(CUdeviceptr address, std::span<char> bytes) const;
  capture::Fingerprint fingerprint(Extent part) const;
  void restore(Extent part) const;

  // From there on, the part is as it was. It is rounded up as allocators round, and is the start where nothing changed.
  CUdeviceptr end_of_change(Extent part) const;

 private:
  Extent original_;
  std::string small_;  // To copy it costs less than to allocate.
  std::optional<OwnMemory> on_device_;
  std::unique_ptr<FILE, int (*)(FILE*)> file_{nullptr, std::fclose};
};

}  // namespace warpsweep::cuda
