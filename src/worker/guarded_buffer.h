#pragma once

#include <filesystem>

#include "worker/support_kernels.h"

namespace warpsweep {

// A launch that wrote where it should not have. Other data may be damaged too, so the worker is replaced.
struct StrayWrite : RowFailure {
  explicit StrayWrite(const std::string& message) : RowFailure(Status::wrong_result, message) {}
};

// A plan's buffer on the device, between two guard zones.
class GuardedBuffer {
 public:
  GuardedBuffer(SupportKernels& support, Buffer description, std::uint64_t seed, std::int64_t guard_bytes);

  const Buffer& description() const { return description_; }
  Region region() const;
  Memory& memory() { return host_ ? *host_ : *data_; }  // What kernels and copies get.
  Texture* texture() { return texture_.get(); }

  void refill();
  void poison(int round);
  std::uint64_t poison_bits(int round) const;

  void collect();  // Brings pageable memory to the device, where it can be checked.
  void check_guards();
  std::optional<std::string> restore_if_changed();  // For an input: says what had changed.

  // "out[1234]", with the column and row where it has rows.
  std::string place(std::int64_t scalar_index) const;
  std::string value(std::uint64_t bits) const;

  void save(const std::filesystem::path& path);

 private:
  Region guard(bool is_after) const;
  void load_file();
  void publish();

  SupportKernels& support_;
  Buffer description_;
  std::uint64_t seed_;
  std::int64_t guard_bytes_;
  std::unique_ptr<Memory> whole_;
  std::unique_ptr<Memory> data_;
  std::unique_ptr<Memory> file_data_;
  std::unique_ptr<Memory> host_;
  std::unique_ptr<Texture> texture_;
};

}  // namespace warpsweep
