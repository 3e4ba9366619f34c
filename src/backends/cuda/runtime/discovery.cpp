#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <thread>

#include "backends/cuda/nvrtc/api.h"
#include "backends/cuda/runtime.h"
#include "backends/cuda/runtime/driver_api.h"
#include "backends/cuda/toolchains.h"
#include "backends/seam/build_log.h"
#include "base/error.h"

namespace warpsweep::cuda {
namespace {

DeviceInfo describe_card(int index) {
  CUdevice card = 0;
  check(api().cuDeviceGet(&card, index), "cuDeviceGet");
  const auto attribute = [&](CUdevice_attribute which) -> std::int64_t {
    int value = 0;
    check(api().cuDeviceGetAttribute(&value, which, card), "cuDeviceGetAttribute");
    return value;
  };
  std::array<char, 256> name{};
  check(api().cuDeviceGetName(name.data(), name.size(), card), "cuDeviceGetName");
  CUuuid uuid{};
  check(api().cuDeviceGetUuid_v2(&uuid, card), "cuDeviceGetUuid");
  std::size_t memory_bytes = 0;
  check(api().cuDeviceTotalMem(&memory_bytes, card), "cuDeviceTotalMem");
  const int version = driver_version();

  DeviceInfo info{.id = fmt::format("cuda:{}", index),
                  .backend = "cuda",
                  .index = index,
                  .name = name.data(),
                  .vendor = Vendor::nvidia};
  info.driver = fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
  info.architecture = fmt::format("sm_{}{}", attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                                  attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
  for (const char byte : uuid.bytes) info.uuid += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  info.is_gpu = info.has_fp16 = info.has_fp64 = info.has_textures = true;
  info.units = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  // The typical clock, which GeForce cards exceed.
  info.clock_mhz = attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000;
  info.warp_size = attribute(CU_DEVICE_ATTRIBUTE_WARP_SIZE);
  info.max_threads = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  info.max_work_group = {{attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X),
                          attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                          attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)}};
  info.max_groups = {{attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X), attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                      attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)}};
  info.memory_bytes = info.max_buffer_bytes = static_cast<std::int64_t>(memory_bytes);
  info.cache_bytes = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  info.shared_bytes = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  info.constant_bytes = attribute(CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY);
  info.max_texture = {{attribute(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH),
                       attribute(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT), 1}};
  info.is_integrated = attribute(CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0;
  info.has_watchdog = attribute(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) != 0;
  // Two transfers per clock. A chip that shares the host's memory states no usable clock.
  if (!info.is_integrated) {
    info.bus_gb_per_s = 2e-6 *
                        static_cast<double>(attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) *
                                            attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH)) /
                        8;
  }
  info.has_pinned = attribute(CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY) != 0;
  // Without concurrent access, as on WSL2, a card's pages do not move on demand, and a row would measure the bus.
  info.has_managed = attribute(CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY) != 0 &&
                     (info.is_integrated || attribute(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS) != 0);
  info.has_clusters = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) >= 9;
  info.has_cooperative_launch = attribute(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH) != 0;
  info.is_exclusive = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) == CU_COMPUTEMODE_EXCLUSIVE_PROCESS;
  return info;
}

std::vector<DeviceInfo> describe_cards() {
  check(api().cuInit(0), "cuInit");
  int count = 0;
  check(api().cuDeviceGetCount(&count), "cuDeviceGetCount");
  std::vector<DeviceInfo> cards;
  cards.reserve(count);
  for (int index = 0; index < count; ++index) cards.push_back(describe_card(index));
  return cards;
}

}  // namespace

DeviceList list_devices() {
  DeviceList list;
  std::vector<DeviceInfo> cards;
  try {
    api();
    const std::jthread meanwhile(preload_nvrtc);  // The driver is slow to start.
    cards = describe_cards();
  } catch (const std::runtime_error& error) {
    const bool has_driver =
        dlopen("libcuda.so.1", RTLD_LAZY) != nullptr && !mentions(error.what(), {"NO_DEVICE", "STUB"});
    (has_driver ? list.unserved : list.notes)
        .push_back(
            fmt::format("CUDA: {}; {}", error.what(),
                        has_driver ? "update or reinstall NVIDIA's driver" : "it needs an NVIDIA card and its driver"));
  }
  for (DeviceInfo& card : cards) {
    try {
      card.compiler = source_compiler_for(card);
      list.devices.push_back(card);
    } catch (const NoDeviceError& error) {
      list.unserved.push_back(fmt::format("CUDA cannot serve {} ({}): {}", card.id, card.name, error.what()));
    }
  }
  return list;
}

void correct_twin(DeviceInfo& twin) {
  if (twin.vendor != Vendor::nvidia) return;
  try {
    for (const DeviceInfo& card : describe_cards()) {
      if (card.uuid != twin.uuid) continue;
      twin.cache_bytes = card.cache_bytes;
      twin.bus_gb_per_s = card.bus_gb_per_s;
      twin.is_exclusive = card.is_exclusive;
      twin.is_integrated = card.is_integrated;
      twin.has_watchdog = card.has_watchdog;
      twin.is_slowed_by_cuda = !card.is_exclusive && mentions(card.name, {"GeForce"});
      twin.architecture = card.architecture;
      twin.units = card.units;
      twin.clock_mhz = card.clock_mhz;
      twin.warp_size = card.warp_size;
    }
  } catch (const std::runtime_error&) {
    return;  // The twin works without them.
  }
}

void keep_awake(const DeviceInfo& twin) {
  if (twin.vendor != Vendor::nvidia || twin.is_exclusive) return;
  try {
    for (const DeviceInfo& card : describe_cards()) {
      CUcontext idle = nullptr;
      if (card.uuid == twin.uuid) api().cuDevicePrimaryCtxRetain(&idle, static_cast<CUdevice>(card.index));
    }
  } catch (const std::runtime_error&) {
    return;  // The rows then say that the clock fell.
  }
}

}  // namespace warpsweep::cuda
