#include "capture/launch_site.h"

#include "capture/orders.h"
#include "capture/python_site.h"

#ifdef WARPSWEEP_BACKTRACE_HEADER

#include <cxxabi.h>
#include <execinfo.h>
#include <link.h>

#include <span>

#include "capture/kernel_name.h"
#include "capture/words.h"
#include WARPSWEEP_BACKTRACE_HEADER

namespace warpsweep::capture {
namespace {

bool is_users_object(const char* name) {
  std::error_code ignored;
  const std::filesystem::path path = std::filesystem::canonical(*name == '\0' ? "/proc/self/exe" : name, ignored);
  const std::string file = "/" + path.filename().string();
  return !path.string().starts_with("/usr/") && !path.string().starts_with("/lib") &&
         !holds_any(path.string(), {"-packages/"}) &&
         !holds_any(file, {"/libwarpsweep", "/libcu", "/libOpenCL", "/libffi", "python"});
}

// The first look-up reads all the process's symbols, so it is left out where every frame is a library's. dladdr would
// search the symbols too.
bool is_in_users_object(std::uintptr_t address) {
  constexpr int users = 1;
  constexpr int librarys = 2;
  const auto look_at = [](dl_phdr_info* object, std::size_t /*size*/, void* sought) {
    const std::uintptr_t offset = *static_cast<std::uintptr_t*>(sought) - object->dlpi_addr;
    const auto holds_it = [&](const ElfW(Phdr) & part) {
      return part.p_type == PT_LOAD && offset - part.p_vaddr < part.p_memsz;
    };
    if (std::ranges::none_of(std::span(object->dlpi_phdr, object->dlpi_phnum), holds_it)) return 0;
    return is_users_object(object->dlpi_name) ? users : librarys;
  };
  return dl_iterate_phdr(look_at, &address) == users;
}

// "ns::blur" for the symbol of "void ns::blur<4>(float*)".
std::string bare_name(const char* symbol) {
  const std::unique_ptr<char, void (*)(void*)> demangled(abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr),
                                                         std::free);
  std::string name = without(demangled ? demangled.get() : symbol, "(anonymous namespace)::");
  name = name.substr(0, name.find_first_of("<(."));
  return name.substr(name.rfind(' ') + 1);
}

// nvcc puts a stub, and a function of the kernel's name, between the user's line and the runtime.
bool is_users(const Site& site, const RecordedLaunch& launch) {
  const std::string name = site.function.value_or("_");
  const std::string kernel = outer_parts(launch.full_name.substr(0, launch.full_name.find('<')), ':').back();
  const bool is_stub = !launch.symbol.empty() && (name == kernel || name.ends_with("::" + kernel));
  return !is_stub && !name.starts_with('_') &&
         !holds_any(name, {"cudart", "cudaLaunch", "cudaGraph", "desul::", "__device_stub",
                           "thrust::", "cub::", "Kokkos::", "RAJA::", "std::", "cl::", "boost::", "cutlass::"}) &&
         !holds_any(site.file.value_or(""),
                    {"/usr/include/", "/targets/", "cuda/include/", "tmpxft_", "/Kokkos_", "/cccl/", "/thrust/system/",
                     "/thrust/detail/", "/cub/device/", "/include/RAJA/", "CL/opencl.hpp", "CL/cl2.hpp", "CL/cl.hpp"});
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

// Where some of the program has lines, what has none is likely a library that was linked in.
Site native_site(const RecordedLaunch& launch) {
  Site without_line;
  std::array<void*, 96> frames{};
  for (void* frame : std::span(frames).first(backtrace(frames.data(), frames.size()))) {
    const std::uintptr_t call = reinterpret_cast<std::uintptr_t>(frame) - 1;  // A return address lies just past it.
    for (const Site& site : is_in_users_object(call) ? sites_at(call) : std::vector<Site>()) {
      if (!is_users(site, launch)) continue;
      if (site.line) return site;
      if (!without_line.function) without_line = site;
    }
  }
  return without_line;
}

}  // namespace
}  // namespace warpsweep::capture

#else

namespace warpsweep::capture {
namespace {

Site native_site(const RecordedLaunch& /*launch*/) { return {}; }

}  // namespace
}  // namespace warpsweep::capture

#endif

warpsweep::capture::Site warpsweep::capture::site_of(const RecordedLaunch& launch) {
  if (orders().task != Task::survey && orders().task != Task::save) return {};
  // The user's own extension of Python is nearer to the launch, but without lines it may as well be a library.
  const Site native = native_site(launch);
  return native.line ? native : python_site().value_or(native);
}
