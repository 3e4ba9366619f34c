#pragma once

#include <array>
#include <optional>

#include "backends/seam/device.h"
#include "plan/measurement.h"

namespace warpsweep {

// Scalars in device memory, in rows that may have padding.
struct Region {
  Memory* memory = nullptr;
  Scalar scalar = Scalar::u8;
  std::int64_t offset_bytes = 0;
  std::int64_t scalars = 0;
  std::int64_t row_scalars = 1;
  std::int64_t pitch_bytes = 0;  // 0 without padding.

  std::int64_t offset_of(std::int64_t index) const;
};

struct Difference {
  std::int64_t count = 0;
  std::int64_t first = 0;
};

// Drives kernels/support.cl. Only a count and an index come back from a check; the data stays on the device.
class SupportKernels {
 public:
  SupportKernels(Device& device, DeviceInfo info, const std::string& binary, std::int64_t threads = 256);

  void fill(const Region& region, const Fill& fill, std::uint64_t seed);
  std::optional<Difference> compare_with_fill(const Region& region, const Fill& fill, std::uint64_t seed);
  std::optional<Difference> compare(const Region& actual, const Region& expected, double rtol, double atol);
  void evict_cache();
  CardState watch_card(std::uint32_t duration_us);  // NVIDIA only.

  std::uint64_t read_bits(const Region& region, std::int64_t index);
  std::vector<std::uint64_t> read_bits(const Region& region, std::int64_t first, std::int64_t count);

  Device& device() { return device_; }
  Module& module() { return *module_; }

 private:
  std::optional<Difference> sweep(const std::string& kernel, const Region& region,
                                  const std::vector<DeviceArgument>& rest, bool checks);
  void launch_over(const std::string& kernel, std::int64_t count, std::vector<DeviceArgument> arguments);
  void clear_findings();
  std::array<std::uint32_t, 3> read_findings();

  Device& device_;
  DeviceInfo info_;
  std::int64_t threads_;
  std::unique_ptr<Module> module_;
  std::unique_ptr<Memory> findings_;
  std::unique_ptr<Memory> eviction_data_;
};

}  // namespace warpsweep
