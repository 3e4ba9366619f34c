#include "backends/cuda/compile_hints.h"

#include <fmt/format.h>

#include <algorithm>

#include "backends/cuda/standard_headers.h"
#include "base/files.h"

namespace warpsweep::cuda {

std::string compile_hints(const std::string& log) {
  const auto mentions = [&](std::initializer_list<const char*> marks) {
    return std::ranges::any_of(marks, [&](const char* mark) { return log.find(mark) != std::string::npos; });
  };
  std::string hints;
  if (mentions({"in JIT mode", "device-side kernel launch"})) {
    hints +=
        "hint: NVRTC compiles device code only. Put host code, such as main and launches with <<<>>>, between "
        "#ifndef __CUDACC_RTC__ and #endif, and mark what kernels use as __device__.\n";
  }
  if (mentions({"open source file"})) {
    std::error_code ignored;
    hints += exists(unpack_standard_headers() / "stdint.h", ignored)
                 ? "hint: NVRTC compiles device code only, and lacks the host's headers. Put those, and the host code "
                   "that needs them, between #ifndef __CUDACC_RTC__ and #endif. Device code has <cuda/std/NAME>. For a "
                   "header of your own, name its folder in include_dirs.\n"
                 : fmt::format("hint: the C headers for NVRTC cannot be written under {}; set XDG_CACHE_HOME.\n",
                               cache_folder().string());
  }
  if (mentions({"identifier \"uint", "_t\" is undefined", "identifier \"ushort\"", "identifier \"M_PI",
                "identifier \"INFINITY\"", "identifier \"NAN\"", "identifier \"INT_M", "identifier \"FLT_"})) {
    hints +=
        "hint: unlike nvcc, NVRTC includes no C header unasked. Add <stdint.h>, <stdlib.h>, <math.h>, <limits.h> or "
        "<float.h>.\n";
  }
  if (mentions({"\xef\xbb\xbf"}))
    hints += "hint: NVRTC cannot read a BOM in a header that a macro or an option names. Save it without one.\n";
  return hints;
}

}  // namespace warpsweep::cuda
