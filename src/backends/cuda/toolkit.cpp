#include "backends/cuda/toolkit.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "base/tool.h"

namespace warpsweep::cuda {

constexpr const char* wheels_variable = "WARPSWEEP_CUDA_LIBRARIES";

std::vector<std::filesystem::path> toolkit_roots() {
  for (const char* name : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const char* const root = std::getenv(name); root && *root != '\0') return {root};
  }
  return {"/usr/local/cuda", "/opt/cuda"};
}

std::vector<std::string> toolkit_programs() {
  std::vector<std::string> folders;
  for (const std::filesystem::path& root : toolkit_roots()) folders.push_back(root / "bin");
  if (const char* const wheels = std::getenv(wheels_variable)) folders.push_back(std::string(wheels) + "/../bin");
  return folders;
}

std::vector<std::filesystem::path> library_folders() {
  std::vector<std::filesystem::path> folders;
  for (const std::filesystem::path& root : toolkit_roots())
    folders.insert(folders.end(), {root / "lib64", root / "extras/CUPTI/lib64", root / "lib"});
  if (const char* const wheels = std::getenv(wheels_variable)) folders.emplace_back(wheels);
  return folders;
}

std::string toolkit_library(const std::string& name) {
  for (const std::filesystem::path& folder : library_folders()) {
    if (std::error_code ignored; exists(folder / name, ignored)) return folder / name;
  }
  return name;
}

std::string require_tool(const std::string& name) {
  if (const auto path = find_tool({name}, toolkit_programs())) return *path;
  throw NoDeviceError(fmt::format(
      "{} was not found; install the CUDA Toolkit, and put its bin folder on the PATH or set CUDA_HOME", name));
}

std::string CompilerFacts::title() const { return fmt::format("{} {}.{}", name, major, minor); }

void CompilerFacts::require_fit(const DeviceInfo& target) const {
  const auto number_in = [](const std::string& text) {
    return std::strtol(&text[std::min(text.find_first_of("0123456789"), text.size())], nullptr, 10);
  };
  const long card = number_in(target.architecture);
  if (!architectures.empty() && std::ranges::count(architectures, card) == 0) {
    const auto [oldest, newest] = std::ranges::minmax(architectures);
    throw NoDeviceError(fmt::format("{} cannot compile for {}, only for sm_{} to sm_{}; install {} CUDA Toolkit",
                                    title(), target.architecture, oldest, newest,
                                    card < oldest ? "an older" : "a newer"));
  }
  // Within one major version, a driver loads the binaries of later compilers too.
  if (!target.driver.empty() && number_in(target.driver) < major) {
    throw NoDeviceError(
        fmt::format("the driver, for {}, is too old for the code of {}; update it, or install the CUDA Toolkit {}",
                    target.driver, title(), number_in(target.driver)));
  }
}

}  // namespace warpsweep::cuda
