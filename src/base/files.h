#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace warpsweep {

// The file's bytes. Throws InputError where it cannot be read or is longer than `limit_bytes`.
std::string read_file(const std::filesystem::path& path, std::uint64_t limit_bytes);

// Replaces the file in one step, so that a crash leaves the old text or the new. Throws OutputError.
void write_atomically(const std::filesystem::path& path, std::string_view bytes);

// Throws InputError where the file exists, and else OutputError.
void write_new_file(const std::filesystem::path& path, const std::string& text);

// As write_atomically, for a cache, which may be lost: makes the folder, does not wait for the disk, and never throws.
bool write_if_possible(const std::filesystem::path& path, std::string_view bytes);

// Changes whenever the file does, and sorts by the time of that change. Empty where there is no file.
std::string change_stamp(const std::filesystem::path& path);

// Where compiled kernels and measured floors are kept between runs.
std::filesystem::path cache_folder();

// An open file descriptor, closed with its owner.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept { std::swap(number_, other.number_); }
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int number() const { return number_; }
  bool write_all(std::string_view bytes) const;  // False on failure, with errno set.

 private:
  int number_ = -1;
};

// The system's words for errno.
std::string system_error_text();

}  // namespace warpsweep
