#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/shape.h"
#include "base/value.h"
#include "plan/status.h"
#include "results/row_parts.h"

namespace warpsweep {

enum class Objective { time, energy };
constexpr auto names_of(Objective /*tag*/) { return std::array{"time", "energy"}; }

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
  std::optional<Cache> cache;         // None for a whole program, and in another tuner's file.
  bool is_baseline = false;
  Objective objective = Objective::time;
  std::optional<double> bytes;
  std::optional<double> flops;

  Status status = Status::ok;
  std::string message;
  bool has_passing_fault = false;  // Its failure says nothing of the variant.
  std::vector<std::string> notes;
  std::string stop_note;                // Which of them says why the search ended early.
  bool is_disturbed = false;            // By throttling or another process; a note says which.
  std::string outputs;                  // Where its data was saved, within the result folder.
  std::optional<double> measured_at_s;  // Since its contest began.

  Build build;
  Resources resources;
  Verification check;
  std::optional<Time> time;  // A row that has failed has none of these three.
  std::optional<Energy> energy;
  std::optional<Reason> reason;
  Rank rank;

  bool is_timed() const { return status == Status::ok && time; }
  // These two throw for a row without a time.
  const Time& timed() const;
  double median_us() const { return timed().median_us; }
  const std::vector<double>& samples_us() const;  // These two are empty without a time.
  std::span<const Metric> metrics() const { return time ? std::span(time->metrics) : std::span<const Metric>(); }
  std::string explanation() const { return reason ? reason->explanation : ""; }
  bool has_wall_time() const { return time && time->timing == Timing::wall; }  // Which is unlike that of kernels.
  bool timed_a_program() const { return has_wall_time() || (time && time->timing == Timing::kernels); }

  std::optional<double> cost() const;  // The winner's is least.
  std::vector<double> cost_samples() const;
  const char* superlative() const { return objective == Objective::energy ? "most frugal" : "fastest"; }

  // Each works out what follows from it.
  Time& set_samples(std::vector<double> samples_us);
  void set_power(double watts);

  void fail(Status kind, std::string why);
  void fail(const RowFailure& failure);
  void cast_doubt(const Doubt& cause);  // It is then not verified.
  void add_note(const std::string& note);
  void set_stop_note(const std::string& note);  // In place of an earlier one. Empty for a search that went on.
};

// The timed rows that may win: the verified ones, or all where none is, and likewise those that ran a kernel.
// Of two disputed outputs one is wrong, so neither wins.
// `Pointer` leads to a row.
template <class Pointer>
std::vector<Pointer> eligible_among(std::vector<Pointer> rows) {
  std::erase_if(rows,
                [](const Row* row) { return !row->is_timed() || row->check.doubt.cause == DoubtCause::disputed; });
  const auto has_wall_time = [](const Row* row) { return row->has_wall_time(); };
  std::erase_if(rows, [](const Row* row) { return row->objective == Objective::energy && !row->energy; });
  if (!std::ranges::all_of(rows, has_wall_time)) std::erase_if(rows, has_wall_time);
  const auto is_unverified = [](const Row* row) { return row->check.verified == Verified::none; };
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
