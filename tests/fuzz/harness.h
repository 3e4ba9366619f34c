#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "base/error.h"

namespace warpsweep {

// Each harness defines this. It may throw InputError; any other exception is a finding.
void fuzz(std::string_view bytes);

inline void require(bool holds) {
  if (!holds) std::abort();
}

}  // namespace warpsweep

// NOLINTNEXTLINE(misc-definitions-in-headers,readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    warpsweep::fuzz({reinterpret_cast<const char*>(data), size});
  } catch (const warpsweep::InputError&) {
    return 0;  // A refusal is a right answer.
  }
  return 0;
}
