#pragma once

#include <string>

namespace warpsweep {

extern const char* const version;

// Differs between any two builds whose code differs.
std::string build_id();

}  // namespace warpsweep
