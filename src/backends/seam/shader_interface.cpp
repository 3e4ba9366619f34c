#include "backends/seam/shader_interface.h"

#include <algorithm>

#include "base/text.h"

namespace warpsweep {

std::string Member::name() const {
  std::string text = path;
  std::erase(text, ']');
  std::ranges::replace_if(text, [](char c) { return !is_identifier_char(c); }, '_');
  return text;
}

}  // namespace warpsweep
