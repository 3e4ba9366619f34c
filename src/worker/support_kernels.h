#pragma once

#include <array>
#include <optional>

#include "backends/seam/device.h"
#include "plan/measurement.h"
#include "plan/program.h"
#include "plan/tolerance.h"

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

// What a support kernel counted. kernels/support/checks.h says what each one counts.
struct Findings {
  std::int64_t count = 0;
  std::int64_t first = 0;  // The index of the first of `count`.
  std::int64_t second = 0;
  std::int64_t third = 0;
};

struct Difference {
  std::int64_t count = 0;
  std::int64_t first = 0;
  std::int64_t hopeless = 0;  // Of `count`: not finite on one side.
  std::int64_t coarse = 0;    // Beside `count`: within the noise, but further apart than rounding takes them.
};

struct Survey {
  std::int64_t poisoned = 0;
  std::int64_t first_poisoned = 0;
  std::int64_t telling = 0;  // Finite, and not zero within the tolerance.
  std::int64_t not_finite = 0;
};

// The measured noise of an output, in rows without padding.
struct NoiseMap {
  static constexpr std::int64_t bytes_per_value = 20;
  Memory* memory = nullptr;
  std::int64_t row_scalars = 1;
};

struct Criteria {
  Margin margin;
  std::uint64_t poison = 0;  // A NaN with these bits equals nothing.
  std::vector<NoiseMap> noises;
  Precision precision;
  double small_value = 0;
  double cancellation = 0;  // What a difference of larger numbers is known to leave in the small values.
  enum class Rule {
    by_noise,
    as_a_repeat,  // Of one plan on the same data, whose noise must not excuse a race.
    with_bias,    // Where the expected side is far noisier, its roundings may all lean one way.
    // These two give their count as `coarse`.
    finding_cancellation,    // Values that differ by `cancellation` and by more than their last bits, within the noise.
    finding_inner_rounding,  // Values that are noisier than their own last place makes them.
  } rule = Rule::by_noise;
  // The margin that the noise gives is multiplied, and kept between two shares of a value's size.
  struct NoiseLimits {
    double times = 1;
    double least_share = 0;
    double most_share = 0;  // 0 for no limit.
  } noise_limits = {};
};

// A point on a random line through the inputs.
struct Move {
  std::uint64_t seed = 0;
  int steps = 0;  // From 1 to 3; 0 leaves the inputs as they are.
  bool is_large = false;
  double share = 0;        // Of a value, for each step.
  std::uint64_t draw = 0;  // Above 0, the line starts from other values of the random fills, and only its slope counts.
};

// Where a buffer's values may be moved, as magnitudes.
struct MoveRange {
  double least = 0;
  double middle = 0;
  double most = 0;
};

// Drives kernels/support/. Only a count and an index come back from a check; the data stays on the device.
class SupportKernels {
 public:
  SupportKernels(Device& device, DeviceInfo info, std::vector<CompiledProgram> parts, std::int64_t threads = 256);

  void fill(const Region& region, const Fill& fill, std::uint64_t seed);
  Difference compare_with_fill(const Region& region, const Fill& fill, std::uint64_t seed);
  Difference compare(const Region& actual, const Region& expected, const Criteria& how = {});
  Survey survey(const Region& region, std::uint64_t poison, double atol = 0);
  std::pair<std::int64_t, std::int64_t> checksum(const Region& region);
  void move(const Region& region, const Move& move, const MoveRange& range);
  void add_noise(const Region& moved, const Region& unmoved, const NoiseMap& noise, const Move& move);
  void evict_cache();
  CardState watch_card(std::uint32_t duration_us);  // NVIDIA only.

  std::uint64_t read_bits(const Region& region, std::int64_t index);
  std::vector<std::uint64_t> read_bits(const Region& region, std::int64_t first, std::int64_t count);

  // The distinct finite magnitudes, but for 0, among some thousand values from all over the region, in rising order.
  std::vector<double> sample_magnitudes(const Region& region);

  Device& device() { return device_; }
  Module& module_of(const std::string& kernel);  // Loaded when it is first needed.

 private:
  Findings sweep(const std::string& kernel, const Region& region, const std::vector<DeviceArgument>& rest, bool checks);
  void launch_over(const std::string& kernel, std::int64_t count, std::vector<DeviceArgument> arguments);
  void clear_findings();
  std::array<std::uint32_t, 4> read_findings();

  Device& device_;
  DeviceInfo info_;
  std::int64_t threads_;
  bool are_shaders_ = false;
  std::vector<CompiledProgram> parts_;
  std::vector<std::unique_ptr<Module>> modules_;
  std::unique_ptr<Memory> findings_;
  std::unique_ptr<Memory> eviction_data_;
};

}  // namespace warpsweep
