#include "backends/cuda/capture/scanner.h"

#include <algorithm>

#include "backends/cuda/capture/device_memory.h"
#include "backends/cuda/capture/own_kernels.h"
#include "capture/held_launch.h"

namespace warpsweep::cuda {
namespace {

// The data's words, if they are aligned, and none otherwise.
std::uint64_t whole_words(Extent data) { return data.address % 8 == 0 ? data.bytes / 8 : 0; }

ScanFindings scan(Extent data, Extent range) {
  constexpr std::uint64_t threads = 256;
  std::uint64_t words = whole_words(data);
  ScanFindings found{};
  if (words == 0) return found;
  const OwnKernels& own = own_kernels();
  const auto groups = static_cast<unsigned>(std::min<std::uint64_t>(words / threads / 16 + 1, 1024));
  std::array<void*, 4> arguments{&data.address, &words, &range.address, &range.bytes};
  require(driver().cuMemsetD8(own.findings, 0, offsetof(ScanFindings, words)));
  require(driver().cuLaunchKernel(own.scan, groups, 1, 1, threads, 1, 1, 0, nullptr, arguments.data(), nullptr));
  require(driver().cuMemcpyDtoH(&found, own.findings, range.bytes > 0 ? sizeof found : offsetof(ScanFindings, words)));
  return found;
}

}  // namespace

void for_each_piece(Extent data, const std::function<void(CUdeviceptr, std::span<char>)>& read,
                    const std::function<void(std::string_view, std::uint64_t)>& visit) {
  std::string piece;
  for (std::uint64_t offset = 0; offset < data.bytes; offset += capture::piece_bytes) {
    piece.resize(std::min<std::uint64_t>(capture::piece_bytes, data.bytes - offset));
    read(data.address + offset, piece);
    visit(piece, offset);
  }
}

capture::Fingerprint fingerprint_on_device(Extent data) {
  const ScanFindings found = scan(data, {});
  capture::Fingerprint all{found.sum, found.set_bits};
  const std::uint64_t scanned = 8 * whole_words(data);
  for_each_piece(Extent::between(data.address + scanned, data.end()), read_memory,
                 [&](std::string_view piece, std::uint64_t offset) { all.add(piece, scanned + offset); });
  return all;
}

void for_each_word_within(Extent data, Extent range, const std::function<void(CUdeviceptr)>& visit) {
  if (range.bytes == 0) return;
  const ScanFindings found = scan(data, range);
  if (found.count <= found.words.size()) {
    std::for_each_n(found.words.begin(), found.count, visit);
  } else if (data.bytes > capture::piece_bytes) {  // Most of a pool holds none.
    const CUdeviceptr middle = data.address + data.bytes / 16 * 8;
    for_each_word_within(Extent::between(data.address, middle), range, visit);
    for_each_word_within(Extent::between(middle, data.end()), range, visit);
  } else {
    std::string bytes(data.bytes, '\0');
    read_memory(data.address, bytes);
    for_each_word(bytes, [&](CUdeviceptr word) {
      if (range.holds(word)) visit(word);
    });
  }
}

}  // namespace warpsweep::cuda
