#pragma once

#include <vector>

#include "backends/seam/shared_library.h"

// The capture library compiles this too, so it depends on no other library.
namespace warpsweep::cuda {

// A CUPTI that the driver can serve: the one that the process has loaded, or else the newest. What we read of it lies
// alike in 12 and 13. `driver_version` is 12040 for CUDA 12.4. Throws NoDeviceError.
SharedLibrary open_cupti(int driver_version, const std::vector<std::filesystem::path>& folders);

constexpr const char* cure_for_cupti_rights =
    "the driver keeps this for root. On Linux, run as root, or put 'options nvidia "
    "NVreg_RestrictProfilingToAdminUsers=0' in a file under /etc/modprobe.d and reboot; a container needs --cap-add "
    "SYS_ADMIN. On Jetson, run as root. On WSL2, allow the counters for all users in Windows, under NVIDIA Control "
    "Panel's developer settings";

}  // namespace warpsweep::cuda
