#pragma once

#include <array>
#include <cstdint>

#include "backends/cuda/capture/driver.h"

namespace warpsweep::cuda {

constexpr const char* own_kernel_prefix = "warpsweep_capture_";

struct ScanFindings {
  std::uint64_t sum;  // These two are a capture::Fingerprint.
  std::uint64_t set_bits;
  std::uint64_t count;  // Of the words within a range. The first ones follow.
  std::array<std::uint64_t, 1024> words;
};

// The library's own kernels, in the current context.
struct OwnKernels {
  CUfunction scan = nullptr;  // (data, words, start of the range, its bytes) -> findings
  CUdeviceptr findings = 0;
  CUfunction copy = nullptr;    // (to, from, bytes)
  CUfunction report = nullptr;  // () -> sizes: its group's width, its grid's, and its dynamic shared memory
  CUdeviceptr sizes = 0;
  CUfunction idle = nullptr;  // ()
};

const OwnKernels& own_kernels();  // Throws capture::Refusal.

}  // namespace warpsweep::cuda
