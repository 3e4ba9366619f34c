#pragma once

#include <string>

namespace warpsweep {

constexpr const char* version = WARPSWEEP_VERSION;

// Differs between any two builds whose code differs.
std::string build_id();

}  // namespace warpsweep
