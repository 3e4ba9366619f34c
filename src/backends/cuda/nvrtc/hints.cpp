#include "backends/cuda/nvrtc/hints.h"

#include "backends/seam/build_log.h"

namespace warpsweep::cuda {

std::string compile_hint(const std::string& log) {
  if (mentions(log, {"in JIT mode", "device-side kernel launch", "compiling with NVRTC"}))
    return "hint: this file needs nvcc, since NVRTC compiles device code only. Or put the host code between "
           "#ifndef __CUDACC_RTC__ and #endif.";
  if (mentions(log, {"open source file"}))
    return "hint: NVRTC lacks the host's headers, so with one of those this file needs nvcc. Or put them, and the code "
           "that needs them, "
           "between #ifndef __CUDACC_RTC__ and #endif. For a header of your own, name its folder in include_dirs.";
  if (mentions(log, {"identifier \"uint", "_t\" is undefined", "identifier \"ushort\"", "identifier \"M_PI",
                     "identifier \"INFINITY\"", "identifier \"NAN\"", "identifier \"INT_M", "identifier \"FLT_"}))
    return "hint: this file needs nvcc, since NVRTC includes no C header unasked. Or add <stdint.h>, <stdlib.h>, "
           "<math.h>, "
           "<limits.h> or <float.h>.";
  if (mentions(log, {"\xef\xbb\xbf"}))
    return "hint: NVRTC cannot read a BOM in a header that a macro or an option names. Save it without one.";
  return "";
}

}  // namespace warpsweep::cuda
