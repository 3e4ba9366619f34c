#pragma once

#include <optional>
#include <string>
#include <vector>

#include "judge/doubt.h"
#include "plan/measurement.h"
#include "plan/metric.h"

// What each stage of a sweep adds to a row. The files have these fields side by side: see docs/results.md.
namespace warpsweep {

enum class Verified { none, agreement, reference };
constexpr auto names_of(Verified /*tag*/) { return std::array{"none", "agreement", "reference"}; }

struct Verification {
  Verified verified = Verified::none;
  Doubt doubt;                              // Why its check proves little.
  std::optional<std::int64_t> agrees_with;  // The first variant that gave the same output.

  std::string doubt_note() const { return "not verified: " + doubt.text; }
};

struct Build {
  std::string compiler;  // The toolchain that made its code.
  std::optional<double> compile_s;
  std::string compile_key;  // Equal for rows that share a compile.
};

// Each is known only where the compiler or the recording tells it.
struct Resources {
  std::optional<std::int64_t> registers;
  std::optional<std::int64_t> shared_bytes;
  std::optional<std::int64_t> spill_bytes;
  std::optional<std::int64_t> stack_bytes;
  std::optional<std::int64_t> groups_per_unit;
  std::optional<double> occupancy;
  std::vector<std::string> occupancy_limit;
};

struct Time {
  std::vector<double> samples_us;  // At least one.
  double median_us = 0;
  std::optional<double> ci_low_us;
  std::optional<double> ci_high_us;
  std::optional<Timing> timing;  // Another tuner's file does not say.
  std::optional<std::int64_t> batch;
  std::optional<double> gb_per_s;
  std::optional<double> gflop_per_s;
  std::vector<Metric> metrics;
};

struct Energy {
  double watts = 0;
  double energy_j = 0;
  std::vector<double> samples_watts;  // Of a row whose power was measured again and again.
};

// A time that one limit alone would impose.
struct Limit {
  std::string name;
  double floor_us = 0;
  std::string evidence;  // Continues "It ...".
};

struct Advice {
  std::string text;  // Continues "This line ...", or "It ..." where there is none.
  std::string file;
  std::optional<std::int64_t> line;
  std::optional<double> speedup_at_most;
  std::optional<double> speedup_expected;
};

// What was counted: nothing, the PTX, that with the machine code's instructions, the machine code itself, or what the
// hardware counts.
enum class Basis : std::uint8_t { stated, ptx, machine_code, traced, counters };
constexpr auto names_of(Basis /*tag*/) { return std::array{"stated", "ptx", "machine_code", "traced", "counters"}; }

struct Reason {
  std::vector<Limit> limits;
  std::string bound;
  std::string explanation;  // Continues "It ...". Empty where there is nothing sure to say.
  std::optional<Basis> basis;
  std::vector<Advice> advice;
};

// Among the rows of its contest.
struct Rank {
  bool fastest = false;
  bool fastest_in_memory = false;
  std::optional<double> speedup;  // The baseline's time over its own.
};

}  // namespace warpsweep
