// Takes the place of device/cuda in a build without the CUDA Toolkit.
#include "backends/cuda/cuda_driver.h"

#include "base/error.h"

namespace warpsweep::cuda {

constexpr const char* not_built = "CUDA: this build has no CUDA back end; install the CUDA Toolkit and build again";

DeviceList list_devices() { return {{}, {not_built}}; }
std::optional<DeviceInfo> find_card(const std::string& /*uuid*/) { return std::nullopt; }
CompiledProgram compile(const Program& /*program*/, const DeviceInfo& /*target*/) { throw NoDeviceError(not_built); }
std::unique_ptr<Device> open(const DeviceInfo& /*device*/) { throw NoDeviceError(not_built); }

}  // namespace warpsweep::cuda
