#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/tool.h"
#include "plan/device_info.h"

namespace warpsweep::cuda {

inline bool is_nvidia(const DeviceInfo& target) { return target.vendor == Vendor::nvidia; }

// Where the CUDA Toolkit may be: the folder that the environment names, or else the usual ones.
std::vector<std::filesystem::path> toolkit_roots();
std::vector<std::string> toolkit_programs();

// Where its libraries may be. Last come the folders of NVIDIA's wheels.
std::vector<std::filesystem::path> library_folders();

// The name to open it by: its path in one of those, or else the bare name.
std::string toolkit_library(const std::string& name);

// The copies of one of its programs. Throws NoDeviceError where there is none.
std::vector<std::string> require_copies(const std::string& name);

// A machine may have several toolkits, each for some versions and chips. `use` throws NoDeviceError for a copy that
// does not fit, and is then given the next.
auto with_first_that_fits(const std::string& name, const auto& use) {
  const std::vector<std::string> copies = require_copies(name);
  for (auto copy = copies.begin();; ++copy) {
    try {
      return use(*copy);
    } catch (const NoDeviceError&) {
      if (std::next(copy) == copies.end()) throw;
    }
  }
}

// Runs cuobjdump or nvdisasm, and further copies of it until one succeeds. None where it is not installed.
std::optional<ToolResult> run_reader(const std::string& name, const std::vector<std::string>& arguments);

struct CompilerFacts {
  std::string name;
  int major = 0;
  int minor = 0;
  std::vector<int> architectures;  // 90 for sm_90.

  static CompilerFacts of_program(const std::filesystem::path& program);  // Without the architectures.

  std::string title() const;  // "NVRTC 13.0"
  // Throws NoDeviceError, with the cure, where it does not know the card or the driver is too old for its code.
  void require_fit(const DeviceInfo& target) const;
};

}  // namespace warpsweep::cuda
