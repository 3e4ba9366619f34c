#include <cstring>

#include "backends/spirv/module.h"
#include "harness.h"

void warpsweep::fuzz(std::string_view bytes) {
  spirv::Words words(bytes.size() / sizeof(std::uint32_t));
  if (words.empty()) return;
  std::memcpy(words.data(), bytes.data(), words.size() * sizeof(std::uint32_t));
  require(spirv::Module(words).words() == words);
}
