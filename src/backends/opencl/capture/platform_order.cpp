#include "backends/opencl/capture/platform_order.h"

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>

namespace warpsweep::opencl {

void restore_order(std::span<cl_platform_id> platforms) {
  const char* const named = std::getenv("OCL_ICD_FILENAMES");
  const char* const sorting = std::getenv("OCL_ICD_PLATFORM_SORT");
  if (!named || !sorting || std::string_view(sorting) != "none") return;
  std::ranges::stable_sort(platforms, {}, [&](cl_platform_id platform) {
    // Every object of a driver begins with a pointer to its functions.
    const cl_icd_dispatch& functions = **reinterpret_cast<const cl_icd_dispatch* const*>(platform);
    Dl_info driver{};
    if (dladdr(reinterpret_cast<void*>(functions.clGetPlatformInfo), &driver) == 0) return std::string::npos;
    const std::string file = std::filesystem::path(driver.dli_fname).filename();
    return std::string_view(named).find(file.substr(0, file.find(".so")) + ".so");
  });
}

}  // namespace warpsweep::opencl
