#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "plan/program.h"

namespace warpsweep::cuda {

// Each function puts headers in a folder of the cache, and names it. A header that was passed in memory would win over
// the user's own of that name. They throw OutputError.

// NVRTC has no C library, so kernels/nvrtc/ stands in for it.
std::filesystem::path standard_header_folder();

// warpsweep/portable.h and its kin.
std::filesystem::path portable_header_folder();

// For each of `headers`, one of the same name that includes it while the macros are undefined. Searched after the
// user's folders, it keeps a parameter named N or T out of a library's templates.
std::filesystem::path macro_hiding_folder(const std::vector<std::string>& headers,
                                          const std::vector<std::string>& macros);

std::vector<std::string> standard_header_names();

}  // namespace warpsweep::cuda
