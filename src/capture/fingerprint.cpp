#include "capture/fingerprint.h"

#include <array>
#include <charconv>
#include <cstring>

namespace warpsweep::capture {
namespace {

// SplitMix64's last step. backends/cuda/capture/own_kernels.cpp has it in PTX.
std::uint64_t mixed(std::uint64_t word, std::uint64_t position) {
  word += (position + 1) * 0x9e3779b97f4a7c15;
  word = (word ^ word >> 30U) * 0xbf58476d1ce4e5b9;
  word = (word ^ word >> 27U) * 0x94d049bb133111eb;
  return word ^ word >> 31U;
}

}  // namespace

void Fingerprint::add(std::string_view bytes, std::uint64_t offset) {
  Fingerprint all = *this;  // In registers.
  const auto take = [&](std::size_t at, std::size_t count) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[at], count);
    all.sum += mixed(word, (offset + at) / 8);
    all.set_bits |= word;
  };
  const std::size_t whole = bytes.size() / 8 * 8;
  for (std::size_t at = 0; at < whole; at += 8) take(at, 8);
  if (whole < bytes.size()) take(whole, bytes.size() - whole);
  *this = all;
}

std::string Fingerprint::text() const {
  std::array<char, 16> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), sum, 16).ptr};
}

Fingerprint fingerprint_of(std::string_view bytes) {
  Fingerprint fingerprint;
  fingerprint.add(bytes, 0);
  return fingerprint;
}

}  // namespace warpsweep::capture
