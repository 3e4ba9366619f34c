#include "backends/cuda/capture/backup.h"

#include "backends/cuda/capture/idle_device.h"
#include "backends/cuda/capture/scanner.h"

namespace warpsweep::cuda {
namespace {

// The program may allocate meanwhile, or another on the same card.
bool has_room_to_spare(std::size_t bytes) {
  std::size_t free = 0;
  std::size_t total = 0;
  return driver().cuMemGetInfo(&free, &total) == CUDA_SUCCESS && free > bytes + total / 8;
}

}  // namespace

Backup::Backup(Extent original) : original_(original) {
  constexpr std::size_t small_bytes = 64 << 10;  // To copy it costs less than to allocate.
  if (original.bytes > small_bytes && has_room_to_spare(original.bytes) &&
      driver().cuMemAlloc(&on_device_, original.bytes) == CUDA_SUCCESS) {
    if (driver().cuMemcpyDtoD(on_device_, original.address, original.bytes) == CUDA_SUCCESS) return;
    driver().cuMemFree(on_device_);
  }
  on_device_ = 0;
  on_host_.resize(original.bytes);
  require(driver().cuMemcpyDtoH(on_host_.data(), original.address, original.bytes));
}

// NOLINTNEXTLINE(bugprone-exception-escape): the driver was loaded when this was made.
Backup::~Backup() {
  if (on_device_ != 0 && !has_stayed_busy()) driver().cuMemFree(on_device_);
}

void Backup::read(CUdeviceptr address, std::span<char> bytes) const {
  const std::size_t offset = address - original_.address;
  if (on_device_ != 0) return require(driver().cuMemcpyDtoH(bytes.data(), on_device_ + offset, bytes.size()));
  on_host_.copy(bytes.data(), bytes.size(), offset);
}

capture::Fingerprint Backup::fingerprint(Extent part) const {
  const std::size_t offset = part.address - original_.address;
  if (on_device_ != 0) return fingerprint_on_device({on_device_ + offset, part.bytes});
  return capture::fingerprint_of(std::string_view(on_host_).substr(offset, part.bytes));
}

void Backup::restore(Extent part) const {
  const std::size_t offset = part.address - original_.address;
  require(on_device_ != 0 ? driver().cuMemcpyDtoD(part.address, on_device_ + offset, part.bytes)
                          : driver().cuMemcpyHtoD(part.address, &on_host_[offset], part.bytes));
  require(driver().cuCtxSynchronize());
}

}  // namespace warpsweep::cuda
