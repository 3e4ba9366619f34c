#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "base/shape.h"

namespace warpsweep {

enum class Vendor { other, nvidia, amd, intel };
constexpr auto names_of(Vendor /*tag*/) { return std::array{"other", "nvidia", "amd", "intel"}; }

// 90 for "sm_90" and "sm_90a". 0 for another vendor's architecture.
inline int nvidia_capability(const std::string& architecture) {
  return architecture.starts_with("sm_") ? static_cast<int>(std::strtol(&architecture[3], nullptr, 10)) : 0;
}

// What a driver says of a device. A figure of 0 or empty text means that it does not say.
struct DeviceInfo {
  std::string id;  // The back end's name, a colon and the index. Empty for a card that is only compiled for.
  std::string backend;
  std::int64_t index = 0;
  std::string name;
  Vendor vendor = Vendor::other;  // `nvidia` only under its own driver.
  std::string driver;
  std::string compiler;
  std::string toolchains;    // Tells apart all that can compile for it, for the cache.
  std::string architecture;  // "sm_90", "gfx942"
  std::string uuid;          // The same through every back end.
  bool is_gpu = false;
  bool is_integrated = false;  // A GPU that shares the host's memory.

  std::int64_t units = 0;
  std::int64_t clock_mhz = 0;
  std::int64_t warp_size = 0;
  std::int64_t max_threads = 0;
  Shape max_work_group;
  Shape max_groups;

  std::int64_t memory_bytes = 0;
  std::int64_t max_buffer_bytes = 0;
  std::int64_t cache_bytes = 0;
  std::int64_t shared_bytes = 0;  // The most that one group may use.
  std::int64_t constant_bytes = 0;
  Shape max_texture;
  double bus_gb_per_s = 0;

  bool has_fp16 = false;
  bool has_fp64 = false;
  bool has_textures = false;
  bool has_pinned = false;
  bool has_managed = false;
  bool has_clusters = false;  // Tensor maps come with them.
  bool has_cooperative_launch = false;
  bool is_exclusive = false;       // Only one process at a time may open it.
  bool has_watchdog = false;       // It drives a display, so a kernel is stopped after some seconds.
  bool is_slowed_by_cuda = false;  // Any CUDA context keeps a GeForce below its top power state.
};

struct DeviceList {
  std::vector<DeviceInfo> devices;
  std::vector<std::string> notes;     // What is missing or broken, with the cure.
  std::vector<std::string> unserved;  // The same, for cards that the back end sees and cannot use.
};

}  // namespace warpsweep
