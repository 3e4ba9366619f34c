#include "capture/launch_site.h"

#ifdef WARPSWEEP_BACKTRACE_HEADER

#include <cxxabi.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <algorithm>
#include <span>

#include WARPSWEEP_BACKTRACE_HEADER

namespace warpsweep::capture {
namespace {

bool holds_any(const std::string& text, std::initializer_list<const char*> marks) {
  return std::ranges::any_of(marks, [&](const char* mark) { return text.find(mark) != std::string::npos; });
}

// The first look-up reads all the process's symbols, so it is left out where every frame is a library's.
bool is_in_users_object(void* address) {
  Dl_info unused{};
  void* object = nullptr;
  if (dladdr1(address, &unused, &object, RTLD_DL_LINKMAP) == 0) return false;
  const char* const name = static_cast<const link_map*>(object)->l_name;
  std::error_code ignored;
  const std::filesystem::path path = std::filesystem::canonical(*name == '\0' ? "/proc/self/exe" : name, ignored);
  const std::string file = "/" + path.filename().string();
  return !path.string().starts_with("/usr/") && !path.string().starts_with("/lib") &&
         !holds_any(path, {"-packages/"}) &&
         !holds_any(file, {"/libwarpsweep", "/libcu", "/libOpenCL", "/libffi", "python"});
}

// "ns::blur" for the symbol of "void ns::blur<4>(float*)".
std::string bare_name(const char* symbol) {
  const std::unique_ptr<char, void (*)(void*)> demangled(abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr),
                                                         std::free);
  std::string name = demangled ? demangled.get() : symbol;
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  for (std::size_t at = 0; (at = name.find(anonymous)) != std::string::npos;) name.erase(at, anonymous.size());
  name = name.substr(0, name.find_first_of("<(."));
  return name.substr(name.rfind(' ') + 1);
}

// nvcc puts a stub, and a function of the kernel's name, between the user's line and the runtime.
bool is_users(const Site& site, const RecordedLaunch& launch) {
  const std::string name = site.function.value_or("_");
  const bool is_stub = !launch.symbol.empty() && (name == launch.name || name.ends_with("::" + launch.name));
  return !is_stub && !name.starts_with('_') &&
         !holds_any(name,
                    {"cudart", "cudaLaunch", "__device_stub", "thrust::", "cub::", "Kokkos::", "std::", "cl::"}) &&
         !holds_any(site.file.value_or(""), {"/usr/include/", "/targets/", "cuda/include/", "tmpxft_"});
}

// A function, after those that were inlined into it at that address.
std::vector<Site> sites_at(std::uintptr_t address) {
  const auto ignore = [](void* /*sites*/, const char* /*message*/, int /*number*/) {};
  static backtrace_state* const state = backtrace_create_state(nullptr, 1, ignore, nullptr);
  const auto add_line = [](void* sites, std::uintptr_t /*address*/, const char* file, int line, const char* function) {
    if (file && function) static_cast<std::vector<Site>*>(sites)->push_back({file, line, bare_name(function)});
    return 0;
  };
  const auto add_symbol = [](void* sites, std::uintptr_t /*address*/, const char* symbol, std::uintptr_t /*start*/,
                             std::uintptr_t /*size*/) {
    if (symbol) static_cast<std::vector<Site>*>(sites)->push_back({.function = bare_name(symbol)});
  };
  std::vector<Site> sites;
  if (state) backtrace_pcinfo(state, address, add_line, ignore, &sites);
  if (state && sites.empty()) backtrace_syminfo(state, address, add_symbol, ignore, &sites);
  return sites;
}

}  // namespace

Site site_of(const RecordedLaunch& launch) {
  std::array<void*, 96> addresses{};
  for (void* address : std::span(addresses).first(backtrace(addresses.data(), addresses.size()))) {
    if (!is_in_users_object(address)) continue;
    // A return address lies just past its call.
    for (const Site& site : sites_at(reinterpret_cast<std::uintptr_t>(address) - 1)) {
      if (is_users(site, launch)) return site;
    }
  }
  return {};
}

}  // namespace warpsweep::capture

#else

warpsweep::capture::Site warpsweep::capture::site_of(const RecordedLaunch& /*launch*/) { return {}; }

#endif
