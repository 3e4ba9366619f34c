#pragma once

#include <string>

namespace warpsweep {

// The text as JSON files hold it: bytes that are not UTF-8 become U+FFFD.
std::string valid_utf8(const std::string& bytes);

}  // namespace warpsweep
