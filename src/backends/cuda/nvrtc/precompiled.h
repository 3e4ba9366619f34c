#pragma once

#include <filesystem>

#include "plan/program.h"

namespace warpsweep::cuda {

// The source's opening #include lines, where they name only libraries in `folders` and read alike in all of a sweep's
// variants. NVRTC can then keep their parsed form for the next compile. Otherwise empty.
std::string precompilable_includes(const Program& program, const std::vector<std::filesystem::path>& folders);

}  // namespace warpsweep::cuda
