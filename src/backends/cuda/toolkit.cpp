#include "backends/cuda/toolkit.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "backends/seam/build_log.h"
#include "base/error.h"
#include "base/text.h"

namespace warpsweep::cuda {

namespace {

// The Python package names the library folders of NVIDIA's wheels.
std::vector<std::filesystem::path> wheel_folders() {
  const char* const named = std::getenv("WARPSWEEP_CUDA_LIBRARIES");
  std::vector<std::string> folders = split(named ? named : "", ':');
  std::erase(folders, "");
  return {folders.begin(), folders.end()};
}

}  // namespace

std::vector<std::filesystem::path> toolkit_roots() {
  for (const char* name : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const char* const root = std::getenv(name); root && *root != '\0') return {root};
  }
  return {"/usr/local/cuda", "/opt/cuda"};
}

std::vector<std::string> toolkit_programs() {
  std::vector<std::string> folders;
  for (const std::filesystem::path& root : toolkit_roots()) folders.push_back(root / "bin");
  for (const std::filesystem::path& wheel : wheel_folders()) folders.push_back((wheel / "../bin").lexically_normal());
  return folders;
}

std::vector<std::filesystem::path> library_folders() {
  std::vector<std::filesystem::path> folders;
  for (const std::filesystem::path& root : toolkit_roots())
    folders.insert(folders.end(), {root / "lib64", root / "extras/CUPTI/lib64", root / "lib"});
  std::ranges::copy(wheel_folders(), std::back_inserter(folders));
  return folders;
}

std::string toolkit_library(const std::string& name) {
  for (const std::filesystem::path& folder : library_folders()) {
    if (std::error_code ignored; exists(folder / name, ignored)) return folder / name;
  }
  return name;
}

std::vector<std::string> require_copies(const std::string& name) {
  if (auto copies = find_copies(name, toolkit_programs()); !copies.empty()) return copies;
  throw NoDeviceError(fmt::format(
      "{} was not found; install the CUDA Toolkit, and put its bin folder on the PATH or set CUDA_HOME", name));
}

std::optional<ToolResult> run_reader(const std::string& name, const std::vector<std::string>& arguments) {
  std::optional<ToolResult> result;
  for (const std::string& copy : find_copies(name, toolkit_programs())) {
    std::vector<std::string> command{copy};
    command.insert(command.end(), arguments.begin(), arguments.end());
    if (result = run_tool(command); result->succeeded) break;
  }
  return result;
}

CompilerFacts CompilerFacts::of_program(const std::filesystem::path& program) {
  const std::string banner = run_tool({program, "--version"}).output;
  const std::string major = word_after("release ", banner);
  const auto number = [](const std::string& text) { return static_cast<int>(std::strtol(text.c_str(), nullptr, 10)); };
  return {program.filename(), number(major), number(word_after("release " + major + ".", banner))};
}

std::string CompilerFacts::title() const { return fmt::format("{} {}.{}", name, major, minor); }

void CompilerFacts::require_fit(const DeviceInfo& target) const {
  const int card = nvidia_capability(target.architecture);
  if (!architectures.empty() && std::ranges::count(architectures, card) == 0) {
    const auto [oldest, newest] = std::ranges::minmax(architectures);
    throw NoDeviceError(fmt::format("{} cannot compile for {}, only for sm_{} to sm_{}; install {} CUDA Toolkit",
                                    title(), target.architecture, oldest, newest,
                                    card < oldest ? "an older" : "a newer"));
  }
  // Within one major version, a driver loads the binaries of later compilers too.
  const long driver = std::strtol(word_after("CUDA ", target.driver).c_str(), nullptr, 10);
  if (target.driver.starts_with("CUDA ") && driver < major) {
    throw NoDeviceError(
        fmt::format("the driver, for {}, is too old for the code of {}; update it, or install the CUDA Toolkit {}",
                    target.driver, title(), driver));
  }
}

}  // namespace warpsweep::cuda
