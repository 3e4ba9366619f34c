#include "backends/cuda/capture/backup.h"

#include <fcntl.h>
#include <unistd.h>

#include "backends/cuda/capture/driver.h"
#include "backends/cuda/capture/scanner.h"
#include "capture/held_launch.h"

namespace warpsweep::cuda {
namespace {

void require_copied(bool has_succeeded) {
  if (!has_succeeded)
    throw capture::Refusal("the card has no room for a copy of its data, and the disk reported: " +
                           std::generic_category().message(errno));
}

}  // namespace

Backup::Backup(Extent original) : original_(original) {
  constexpr std::size_t small_bytes = 64 << 10;
  if (original.bytes <= small_bytes) {
    small_.resize(original.bytes);
    read_memory(original.address, small_);
  } else if (original.bytes <= spare_bytes()) {
    copy_memory(original, on_device_.emplace(original.bytes, MemoryKind::plain).extent().address);
  } else {
    std::string name = capture::run_folder() / "backup-XXXXXX";
    file_.reset(fdopen(mkostemp(name.data(), O_CLOEXEC), "w+"));
    require_copied(file_ && unlink(name.c_str()) == 0);
    for_each_piece(original, read_memory, [&](std::string_view piece, std::uint64_t /*offset*/) {
      require_copied(std::fwrite(piece.data(), piece.size(), 1, file_.get()) == 1 && std::fflush(file_.get()) == 0);
    });
  }
}

void Backup::read(CUdeviceptr address, std::span<char> bytes) const {
  const std::size_t offset = address - original_.address;
  if (on_device_) return read_memory(on_device_->extent().address + offset, bytes);
  if (!file_) return void(small_.copy(bytes.data(), bytes.size(), offset));
  require_copied(fseeko(file_.get(), static_cast<off_t>(offset), SEEK_SET) == 0 &&
                 std::fread(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size());
}

capture::Fingerprint Backup::fingerprint(Extent part) const {
  if (on_device_)
    return fingerprint_on_device({on_device_->extent().address + part.address - original_.address, part.bytes});
  capture::Fingerprint all;
  for_each_piece(part, std::bind_front(&Backup::read, this),
                 [&](std::string_view piece, std::uint64_t offset) { all.add(piece, offset); });
  return all;
}

void Backup::restore(Extent part) const {
  if (on_device_)
    return copy_memory({on_device_->extent().address + part.address - original_.address, part.bytes}, part.address);
  for_each_piece(part, std::bind_front(&Backup::read, this),
                 [&](std::string_view piece, std::uint64_t offset) { write_memory(part.address + offset, piece); });
  require(driver().cuCtxSynchronize());
}

CUdeviceptr Backup::end_of_change(Extent part) const {
  constexpr CUdeviceptr step = 512;
  const auto has_changed = [&](CUdeviceptr start, CUdeviceptr end) {
    return fingerprint(Extent::between(start, end)) != fingerprint_on_device(Extent::between(start, end));
  };
  // Most outputs are written to their ends, and most parts not at all. The scanner is slow from an odd address.
  CUdeviceptr low = std::min((part.address + step - 1) / step * step, part.end());
  CUdeviceptr high = part.end();
  if (const CUdeviceptr last = (high - 1) / step * step; last >= low && has_changed(last, high)) return high;
  if (!has_changed(low, high)) return has_changed(part.address, low) ? low : part.address;
  while (high - low > step) {
    const CUdeviceptr middle = low + std::max((high - low) / step / 2, CUdeviceptr{1}) * step;
    (has_changed(middle, high) ? low : high) = middle;
  }
  return high;
}

}  // namespace warpsweep::cuda
