#pragma once

#include <span>

#include "backends/cuda/capture/reach.h"
#include "capture/fingerprint.h"

namespace warpsweep::cuda {

// A copy of some of the device's memory. It lies on the device where that has room to spare, and else on the host.
// All but the destructor throw capture::Refusal.
class Backup {
 public:
  explicit Backup(Extent original);
  Backup(const Backup&) = delete;
  Backup& operator=(const Backup&) = delete;
  ~Backup();

  // Each part lies within the original.
  void read(CUdeviceptr address, std::span<char> bytes) const;
  capture::Fingerprint fingerprint(Extent part) const;
  void restore(Extent part) const;
  void restore() const { restore(original_); }

 private:
  Extent original_;
  CUdeviceptr on_device_ = 0;
  std::string on_host_;
};

}  // namespace warpsweep::cuda
