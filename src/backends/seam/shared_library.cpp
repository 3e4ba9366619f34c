#include "backends/seam/shared_library.h"

#include <dlfcn.h>

#include <array>
#include <climits>

#include "base/error.h"

namespace warpsweep {

SharedLibrary::SharedLibrary(const std::string& name) : name_(name), handle_(dlopen(name.c_str(), RTLD_LAZY)) {
  if (!handle_) throw NoDeviceError(name + " cannot be loaded");
}

void* SharedLibrary::symbol(const char* name) const {
  void* const address = dlsym(handle_, name);
  if (!address) throw NoDeviceError(name_ + " is too old: it lacks " + name);
  return address;
}

bool SharedLibrary::has(const char* name) const { return dlsym(handle_, name) != nullptr; }

std::filesystem::path SharedLibrary::folder() const {
  std::array<char, PATH_MAX> origin{};
  dlinfo(handle_, RTLD_DI_ORIGIN, origin.data());
  return origin.data();
}

}  // namespace warpsweep
