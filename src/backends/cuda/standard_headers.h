#pragma once

#include <filesystem>

namespace warpsweep::cuda {

// NVRTC has no C library, so kernels/nvrtc/ stands in for it. This puts those files in a folder and names it: a header
// passed in memory would win over the user's own of that name.
std::filesystem::path unpack_standard_headers();

}  // namespace warpsweep::cuda
