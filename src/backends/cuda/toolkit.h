#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "plan/device_info.h"

namespace warpsweep::cuda {

inline bool is_nvidia(const DeviceInfo& target) { return target.vendor == Vendor::nvidia; }

// Where the CUDA Toolkit may be: the folder that the environment names, or else the usual ones.
std::vector<std::filesystem::path> toolkit_roots();
std::vector<std::string> toolkit_programs();

// Where its libraries may be. Last comes the folder of NVIDIA's wheels, which the Python package names.
std::vector<std::filesystem::path> library_folders();

// The name to open it by: its path in one of those, or else the bare name.
std::string toolkit_library(const std::string& name);

// The path of one of its programs. Throws NoDeviceError.
std::string require_tool(const std::string& name);

struct CompilerFacts {
  std::string name;
  int major = 0;
  int minor = 0;
  std::vector<int> architectures;  // 90 for sm_90.

  std::string title() const;  // "NVRTC 13.0"
  // Throws NoDeviceError, with the cure, where it does not know the card or the driver is too old for its code.
  void require_fit(const DeviceInfo& target) const;
};

}  // namespace warpsweep::cuda
