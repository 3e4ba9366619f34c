#include "backends/driver.h"

#include <algorithm>

#include "backends/cuda/cuda_driver.h"
#include "backends/opencl/opencl_driver.h"

namespace warpsweep {
namespace {

// NVIDIA's OpenCL misstates the cache and leaves out the bus, so both come from the same card under CUDA.
DeviceList list_opencl_with_twins() {
  DeviceList list = opencl::list_devices();
  for (DeviceInfo& device : list.devices) {
    if (device.vendor != Vendor::nvidia || !device.is_gpu) continue;
    const DeviceInfo twin = cuda::find_card(device.uuid).value_or(DeviceInfo{});
    device.cache_bytes = twin.cache_bytes;
    device.bus_gb_per_s = twin.bus_gb_per_s;
  }
  return list;
}

}  // namespace

const Driver& driver_for(Backend backend) {
  static const Driver cuda_driver{cuda::list_devices, cuda::compile, cuda::open};
  static const Driver opencl_driver{list_opencl_with_twins, opencl::compile, opencl::open};
  return backend == Backend::cuda ? cuda_driver : opencl_driver;
}

}  // namespace warpsweep
