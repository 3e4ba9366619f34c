#include "backends/cuda/cupti_library.h"

#include <dlfcn.h>

#include "base/error.h"

namespace warpsweep::cuda {

SharedLibrary open_cupti(int driver_version, const std::vector<std::filesystem::path>& folders) {
  const std::string major = std::to_string(driver_version < 13000 ? 12 : 13);
  if (driver_version < 12000) throw NoDeviceError("the driver is older than CUDA 12; update it to 525 or later");
  const std::vector<std::string> names{"libcupti.so." + major, "libcupti.so.12"};
  for (const std::string& name : names) {
    if (dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD)) return SharedLibrary(name);
  }
  for (const std::string& name : names) {
    if (dlopen(name.c_str(), RTLD_LAZY)) return SharedLibrary(name);
    for (const std::filesystem::path& folder : folders) {
      if (dlopen((folder / name).c_str(), RTLD_LAZY) != nullptr) return SharedLibrary(folder / name);
    }
  }
  throw NoDeviceError(names.front() + " cannot be loaded; install the CUDA Toolkit " + major +
                      " or the extra warpsweep[cuda" + major + "]");
}

}  // namespace warpsweep::cuda
