#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace warpsweep::capture {

// Tells data apart without a second copy. It is a sum over words of 8 bytes, so a device can work it out in parallel.
struct Fingerprint {
  std::uint64_t sum = 0;
  std::uint64_t set_bits = 0;

  // `offset` is a multiple of 8. A last part of a word is filled up with zeros.
  void add(std::string_view bytes, std::uint64_t offset);
  std::string text() const;
  bool operator==(const Fingerprint&) const = default;
};

Fingerprint fingerprint_of(std::string_view bytes);

}  // namespace warpsweep::capture
