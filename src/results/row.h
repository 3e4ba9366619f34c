#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/shape.h"
#include "base/value.h"
#include "judge/doubt.h"
#include "plan/metric.h"
#include "plan/status.h"

namespace warpsweep {

enum class Verified { none, agreement, reference };
constexpr auto names_of(Verified /*tag*/) { return std::array{"none", "agreement", "reference"}; }

enum class Objective { time, energy };
constexpr auto names_of(Objective /*tag*/) { return std::array{"time", "energy"}; }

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

// One variant on one device. docs/results.md describes the fields.
struct Row {
  std::string study;
  std::string device;
  std::string device_name;
  std::string started_at;
  NamedValues problem;
  NamedValues parameters;
  NamedValues macros;
  std::string memory;
  Shape work_group;
  std::optional<Shape> groups;
  std::int64_t variant = 0;           // Its place among the variants of its problem.
  std::optional<std::int64_t> shard;  // After a merge: the one that measured it, until it is timed again.

  Status status = Status::ok;
  std::string message;
  Verified verified = Verified::none;
  Doubt doubt;                              // Why its check proves little.
  std::optional<std::int64_t> agrees_with;  // The first variant that gave the same output.
  std::vector<std::string> notes;
  bool is_disturbed = false;  // By throttling or another process; a note says which.
  std::string outputs;        // Where its data was saved, within the result folder.

  std::string compiler;  // The toolchain that made its code.

  std::vector<double> samples_us;
  std::optional<double> median_us;
  std::optional<double> ci_low_us;
  std::optional<double> ci_high_us;
  std::string cache;
  std::string timing;
  std::optional<std::int64_t> batch;

  std::optional<double> bytes;
  std::optional<double> flops;
  std::optional<double> gb_per_s;
  std::optional<double> gflop_per_s;
  std::vector<Metric> metrics;

  std::optional<std::int64_t> registers;
  std::optional<std::int64_t> shared_bytes;
  std::optional<std::int64_t> spill_bytes;
  std::optional<std::int64_t> stack_bytes;
  std::optional<std::int64_t> groups_per_unit;
  std::optional<double> occupancy;
  std::vector<std::string> occupancy_limit;

  std::vector<Limit> limits;
  std::string bound;
  std::string explanation;  // Continues "It ...".

  std::string evidence;  // What the bound rests on: "stated", "traced" and so on.
  std::vector<Advice> advice;
  bool fastest = false;
  bool fastest_in_memory = false;
  bool is_baseline = false;
  std::optional<double> speedup;  // The baseline's time over its own.

  std::optional<double> watts;
  std::vector<double> samples_watts;  // Of a row whose power was measured again and again.
  std::optional<double> energy_j;
  Objective objective = Objective::time;
  std::optional<double> compile_s;
  std::string compile_key;              // Equal for rows that share a compile.
  std::optional<double> measured_at_s;  // Since its contest began.

  // The winner's is least.
  std::optional<double> cost() const { return objective == Objective::energy ? energy_j : median_us; }
  std::vector<double> cost_samples() const;
  const char* superlative() const { return objective == Objective::energy ? "most frugal" : "fastest"; }

  bool is_timed() const { return status == Status::ok && !samples_us.empty(); }
  bool has_wall_time() const { return timing == "wall"; }  // Which says nothing beside the time of kernels.
  void fail(Status kind, std::string why);                 // Drops the times.
  void summarize_samples();
  void cast_doubt(const Doubt& cause);  // It is then not verified.
  std::string doubt_note() const { return "not verified: " + doubt.text; }
  void add_note(const std::string& note);
};

// The timed rows that may win: the verified ones, or all where none is, and likewise those that ran a kernel.
// Of two disputed outputs one is wrong, so neither wins.
// `Pointer` leads to a row.
template <class Pointer>
std::vector<Pointer> eligible_among(std::vector<Pointer> rows) {
  std::erase_if(rows, [](const Row* row) { return !row->is_timed() || row->doubt.cause == DoubtCause::disputed; });
  const auto has_wall_time = [](const Row* row) { return row->has_wall_time(); };
  std::erase_if(rows, [](const Row* row) { return row->objective == Objective::energy && !row->energy_j; });
  if (!std::ranges::all_of(rows, has_wall_time)) std::erase_if(rows, has_wall_time);
  const auto is_unverified = [](const Row* row) { return row->verified == Verified::none; };
  if (!std::ranges::all_of(rows, is_unverified)) std::erase_if(rows, is_unverified);
  return rows;
}

// Kernel Tuner's files have the shape among the parameters too, as block_size_x and so on.
std::optional<std::size_t> block_size_axis(const std::string& name);
bool repeats_shape(const NamedValues::value_type& parameter, const Shape& work_group);

// Equal for the same variant in two results.
std::string variant_key(NamedValues parameters, const std::string& memory, const Shape& work_group);

// The rows of one problem of one study on one device compete with each other.
std::string contest_key(const std::string& device, const std::string& study, const NamedValues& problem);

// "32x8", "32x8 shared" or "128 rows=4": the axes on which the rows differ.
class RowLabels {
 public:
  explicit RowLabels(const std::vector<const Row*>& rows);

  std::string operator()(const Row& row) const;
  bool memory_varies = false;
  bool work_group_varies = false;
  std::vector<std::size_t> varying_parameters;
};

}  // namespace warpsweep
