// Reads the device's memory on the device, which is a hundred times faster than a copy to the host. The device must be
// idle. All of it throws capture::Refusal.
#pragma once

#include <cstring>
#include <functional>
#include <span>

#include "backends/cuda/capture/allocations.h"
#include "capture/fingerprint.h"

namespace warpsweep::cuda {

capture::Fingerprint fingerprint_on_device(Extent data);

// The words of the data that may be pointers into `range`.
void for_each_word_within(Extent data, Extent range, const std::function<void(CUdeviceptr)>& visit);

// On the host, with each piece's offset.
void for_each_piece(Extent data, const std::function<void(CUdeviceptr, std::span<char>)>& read,
                    const std::function<void(std::string_view, std::uint64_t)>& visit);

// The words at multiples of 8 bytes.
void for_each_word(std::string_view bytes, const auto& visit) {
  for (std::size_t offset = 0; offset + sizeof(CUdeviceptr) <= bytes.size(); offset += sizeof(CUdeviceptr)) {
    CUdeviceptr word = 0;
    std::memcpy(&word, &bytes[offset], sizeof word);
    visit(word);
  }
}

}  // namespace warpsweep::cuda
