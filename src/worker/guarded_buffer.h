#pragma once

#include <filesystem>

#include <map>

#include "worker/support_kernels.h"

namespace warpsweep {

// A launch that wrote where it should not have. Other data may be damaged too, so the worker is replaced.
struct StrayWrite : RowFailure {
  explicit StrayWrite(const std::string& message) : RowFailure(Status::wrong_result, message) {}
};

// What memory holds that a kernel should not read. `first` and `second` are extremes, which a test for a range would
// drop. So a further run has guard zones that are `like_data`.
enum class Pattern { first, second, zeros, like_data };

// A plan's buffer on the device, between two guard zones. One with a placement brings its own sizes for them.
// Without guards a sanitizer does the watching, and a file's data is not read back, which it would make slow.
class GuardedBuffer {
 public:
  GuardedBuffer(SupportKernels& support, Buffer description, std::uint64_t seed,
                std::optional<std::int64_t> guard_bytes);

  const Buffer& description() const { return description_; }
  Region region() const;
  Memory& memory() { return host_ ? *host_ : *data_; }  // What copies get.
  Memory& passed_memory() { return row_table_ ? *row_table_ : memory(); }
  Memory& part(const AddressRange& bytes);
  Texture* texture() { return texture_.get(); }

  void refill();
  void poison(Pattern pattern);
  std::uint64_t poison_bits(Pattern pattern) const;
  void set_guard(bool is_after, Pattern pattern);
  void repair_guards();

  // Float data can be moved a little, to measure rounding noise. Every refill then ends at that point.
  bool can_move() { return move_range().has_value(); }
  void move_to(const Move& move);
  void draw_again(std::uint64_t draw);  // A random fill of any type. 0 is its first draw.

  void collect();  // Brings pageable memory and textures to where they can be checked.
  void check_guards();
  std::optional<std::string> restore_if_changed();  // For an input: says what had changed.

  void save(const std::filesystem::path& path);

 private:
  Region guard(bool is_after) const;
  std::uint64_t guard_bits(Pattern pattern) const;
  Fill guard_fill(bool is_after);
  const std::optional<MoveRange>& move_range();
  void load_file();
  void publish();

  SupportKernels& support_;
  Buffer description_;
  std::uint64_t seed_;
  std::array<std::int64_t, 2> guard_bytes_;  // Before and after.
  bool is_watched_;
  bool has_file_ = false;
  std::unique_ptr<Memory> whole_;
  std::unique_ptr<Memory> data_;
  std::array<Pattern, 2> guards_{};
  std::optional<std::uint64_t> typical_bits_;
  Move move_;
  std::optional<MoveRange> move_range_;
  bool has_move_range_ = false;
  std::optional<std::pair<std::int64_t, std::int64_t>> file_checksum_;
  std::unique_ptr<Memory> file_data_;  // A second copy, made only once the first has to be restored.
  std::unique_ptr<Memory> host_;
  std::unique_ptr<Memory> row_table_;
  std::unique_ptr<Texture> texture_;
  std::map<AddressRange, std::unique_ptr<Memory>> parts_;
};

// "out[1234]", with the column and row where it has rows.
std::string place_in(const Buffer& buffer, std::int64_t scalar_index);

inline std::string format_bits(Scalar scalar, std::uint64_t bits) {
  return format_number(scalar, decode(scalar, bits));
}

}  // namespace warpsweep
