#include "backends/cuda/runtime.h"
#include "backends/cuda/toolchains.h"
#include "backends/cuda/toolkit.h"
#include "base/error.h"

namespace warpsweep::cuda {
namespace {

// These take the place of runtime/ and nvrtc/, which need the toolkit's headers.
constexpr const char* not_built = "CUDA: this build has no CUDA back end; install the CUDA Toolkit and build again";

}  // namespace

DeviceList list_devices() { return {{}, {not_built}}; }
std::unique_ptr<Device> open(const DeviceInfo& /*device*/, const std::set<AddressRange>& /*fixed_ranges*/) {
  throw NoDeviceError(not_built);
}
void correct_twin(DeviceInfo& /*twin*/) {}
void keep_awake(const DeviceInfo& /*twin*/) {}

Toolchain nvrtc_toolchain() {
  return {.name = "nvrtc",
          .is_selectable = true,
          .serves = is_nvidia,
          .identify = [](const DeviceInfo& /*target*/) -> std::string { throw NoDeviceError(not_built); },
          .compile = [](const Program& /*program*/, const DeviceInfo& /*target*/,
                        const std::string& /*scratch_prefix*/) -> CompiledProgram { throw NoDeviceError(not_built); }};
}

}  // namespace warpsweep::cuda
