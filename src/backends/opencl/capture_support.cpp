#include "backends/opencl/capture_support.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/digest.h"
#include "base/text.h"
#include "base/tool.h"

namespace warpsweep::opencl {
namespace {

namespace fs = std::filesystem;

// Those of the CUDA Toolkit and of some Python packages do not, nor does ocl-icd before 2.3.
bool takes_layers(const std::optional<fs::path>& loader) {
  return loader && read_file(*loader, UINT64_MAX).find("OPENCL_LAYERS") != std::string::npos;
}

std::optional<fs::path> system_loader() {
  for (const char* folder : {"/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib"}) {
    if (auto loader = fs::path(folder) / "libOpenCL.so.1"; exists(loader)) return canonical(loader);
  }
  return std::nullopt;
}

// The one that a program gets in this environment. Our own may be another, as in a wheel.
std::optional<fs::path> usual_loader() {
  constexpr std::string_view mark = "libOpenCL.so.1 => /";
  const ToolResult listing =
      run_tool({"/usr/bin/env", "LD_TRACE_LOADED_OBJECTS=1", "LD_PRELOAD=libOpenCL.so.1", "/usr/bin/env"});
  for (const std::string& line : split(listing.output, '\n')) {
    if (const std::size_t at = line.find(mark); at != std::string::npos)
      return fs::canonical(line.substr(0, line.rfind(" (")).substr(at + mark.size() - 1));
  }
  return std::nullopt;
}

struct Loaders {
  std::optional<fs::path> usual;
  std::optional<fs::path> with_layers;  // The usual one if it takes them, or else the system's if that does.
};

const Loaders& loaders() {
  static const Loaders found = [] {
    const auto usual = usual_loader();
    if (takes_layers(usual)) return Loaders{usual, usual};
    const auto system = system_loader();
    return Loaders{usual, takes_layers(system) ? system : std::nullopt};
  }();
  return found;
}

// Other loaders also take the drivers that OCL_ICD_FILENAMES names, and the system's takes only a folder of them.
// The layer puts the platforms in that variable's order.
std::vector<Setting> with_named_drivers(const std::string& named) {
  const char* const chosen = std::getenv("OCL_ICD_VENDORS");
  std::vector<std::string> registered;
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(chosen ? chosen : "/etc/OpenCL/vendors", ignored)) {
    if (file.extension() == ".icd") registered.push_back(trimmed(read_file(file, UINT64_MAX)));
  }
  std::vector<std::string> drivers = split(named, ':');
  std::erase_if(drivers, [&](const fs::path& driver) {
    return driver.empty() ||
           std::ranges::any_of(registered, [&](const fs::path& each) { return each.filename() == driver.filename(); });
  });
  if (drivers.empty()) return {};
  drivers.insert(drivers.end(), registered.begin(), registered.end());
  const fs::path folder = absolute(cache_folder() / "drivers" / digest(listed(drivers)));
  create_directories(folder, ignored);
  for (const std::string& driver : drivers) write_atomically(folder / (digest(driver) + ".icd"), driver + "\n");
  return {{"OCL_ICD_VENDORS", folder}, {"OCL_ICD_FILENAMES", fmt::format("{}:{}", named, fmt::join(registered, ":"))}};
}

}  // namespace

std::vector<Setting> capture_environment(const std::string& library) {
  // These libraries' caches would hand the driver a binary.
  std::vector<Setting> settings{
      {"OPENCL_LAYERS", library, true}, {"PYOPENCL_NO_CACHE", "1"}, {"OPENCV_OPENCL_CACHE_ENABLE", "false"}};
  const auto& [usual, loader] = loaders();
  if (!loader) return settings;
  // Also where it is the usual one, since a program may bring its own.
  settings.push_back({"LD_PRELOAD", *loader, true});
  // AddressSanitizer would refuse to come second, though the loader hides none of its functions.
  settings.push_back({"ASAN_OPTIONS", "verify_asan_link_order=0", true});
  if (!usual || loader == usual) return settings;
  // A program keeps its devices and their numbers, and only the system's loader sorts the platforms.
  if (std::getenv("OCL_ICD_PLATFORM_SORT") == nullptr) settings.push_back({"OCL_ICD_PLATFORM_SORT", "none"});
  if (const char* const named = std::getenv("OCL_ICD_FILENAMES"))
    std::ranges::copy(with_named_drivers(named), std::back_inserter(settings));
  return settings;
}

std::optional<std::string> capture_obstacle() {
  const auto& [usual, with_layers] = loaders();
  if (!usual || with_layers) return std::nullopt;
  return fmt::format(
      "OpenCL's launches cannot be seen, since its loader, {}, takes no layers; install ocl-icd 2.3 or later, as "
      "conda-forge has it, and put its folder in LD_LIBRARY_PATH",
      usual->string());
}

}  // namespace warpsweep::opencl
