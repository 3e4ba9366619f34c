#include "counting/place.h"

#include <algorithm>
#include <array>

namespace warpsweep::counting {

bool is_library(std::string_view file) {
  constexpr std::array marks{
      "/targets/",          "cuda/include/", "-packages/", "nvrtc",         "warpsweep/portable.h",
      "warpsweep/nvidia.h", "/usr/include/", "/Kokkos_",   "torchinductor", ".cubin.cu"};
  return std::ranges::any_of(marks, [&](const char* mark) { return file.find(mark) != std::string_view::npos; });
}

}  // namespace warpsweep::counting
