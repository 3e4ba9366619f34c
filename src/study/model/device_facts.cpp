#include "study/model/device_facts.h"

#include "base/enum_names.h"

namespace warpsweep {

NamedValues device_facts(const DeviceInfo& device) {
  return {
      {"device.backend", Value(device.backend)},
      {"device.vendor", Value(name_of(device.vendor))},
      {"device.architecture", Value(device.architecture)},
      {"device.is_gpu", Value(device.is_gpu)},
      {"device.units", Value(device.units)},
      {"device.clock_mhz", Value(device.clock_mhz)},
      {"device.warp_size", Value(device.warp_size)},
      {"device.max_threads", Value(device.max_threads)},
      {"device.max_groups_x", Value(device.max_groups[0])},
      {"device.memory_bytes", Value(device.memory_bytes)},
      {"device.max_buffer_bytes", Value(device.max_buffer_bytes)},
      {"device.cache_bytes", Value(device.cache_bytes)},
      {"device.shared_bytes", Value(device.shared_bytes)},
      {"device.constant_bytes", Value(device.constant_bytes)},
      {"device.has_fp16", Value(device.has_fp16)},
      {"device.has_fp64", Value(device.has_fp64)},
  };
}

}  // namespace warpsweep
