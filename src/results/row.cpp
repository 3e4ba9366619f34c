#include "results/row.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "analysis/statistics.h"
#include "analysis/ties.h"
#include "base/invariant.h"
#include "base/text.h"

namespace warpsweep {

const Time& Row::timed() const { return present(time, "only a timed row is asked for its time"); }

const std::vector<double>& Row::samples_us() const {
  static const std::vector<double> none;
  return time ? time->samples_us : none;
}

std::optional<double> Row::cost() const {
  if (objective == Objective::energy) return energy ? std::optional(energy->energy_j) : std::nullopt;
  return time ? std::optional(time->median_us) : std::nullopt;
}

std::vector<double> Row::cost_samples() const {
  if (objective == Objective::time) return samples_us();
  if (!energy || !time) return {};
  // Power varies far more than time does. Another tuner's joules need not be its watts times the median.
  const bool has_readings = !energy->samples_watts.empty();
  std::vector<double> costs = has_readings ? energy->samples_watts : time->samples_us;
  for (double& cost : costs) cost *= energy->energy_j / (has_readings ? energy->watts : time->median_us);
  return costs;
}

Time& Row::set_samples(std::vector<double> samples_us) {
  require_that(!samples_us.empty(), "a time has samples");
  const Estimate time_us = estimate(samples_us, verdict_confidence);
  Time& own = time ? *time : time.emplace();
  own.samples_us = std::move(samples_us);
  own.median_us = time_us.median;
  own.ci_low_us = time_us.interval ? std::optional(time_us.interval->low) : std::nullopt;
  own.ci_high_us = time_us.interval ? std::optional(time_us.interval->high) : std::nullopt;
  if (bytes) own.gb_per_s = *bytes / own.median_us / 1e3;
  if (flops) own.gflop_per_s = *flops / own.median_us / 1e3;
  if (energy) set_power(energy->watts);
  return own;
}

void Row::set_power(double watts) {
  Energy& own = energy ? *energy : energy.emplace();
  own.watts = watts;
  own.energy_j = watts * median_us() / 1e6;
}

void Row::fail(Status kind, std::string why) {
  status = kind;
  message = std::move(why);
  has_passing_fault = false;
  time.reset();
  energy.reset();
  reason.reset();
  rank = {};
  if (kind != Status::wrong_result) check.verified = Verified::none;
}

void Row::fail(const RowFailure& failure) {
  fail(failure.status, failure.what());
  has_passing_fault = failure.is_passing;
}

void Row::set_stop_note(const std::string& note) {
  std::erase(notes, stop_note);
  stop_note = note;
  if (!note.empty()) add_note(note);
}

void Row::cast_doubt(const Doubt& cause) {
  check.verified = Verified::none;
  if (check.doubt && cause.cause != DoubtCause::disputed) return;  // A dispute also keeps the row from winning.
  check.doubt = cause;
  add_note(check.doubt_note());
}

void Row::add_note(const std::string& note) {
  if (std::ranges::find(notes, note) == notes.end()) notes.push_back(note);
}

std::optional<std::size_t> block_size_axis(const std::string& name) {
  constexpr std::array names{"block_size_x", "block_size_y", "block_size_z"};
  if (name.size() != std::string_view(names.front()).size()) return std::nullopt;
  const std::size_t axis = std::ranges::find(names, lowercase(name)) - names.begin();
  return axis < names.size() ? std::optional(axis) : std::nullopt;
}

bool repeats_shape(const NamedValues::value_type& parameter, const Shape& work_group) {
  const auto axis = block_size_axis(parameter.first);
  return axis && parameter.second == Value(work_group[*axis]);
}

std::string variant_key(NamedValues parameters, const std::string& memory, const Shape& work_group) {
  std::erase_if(parameters, [&](const auto& parameter) { return repeats_shape(parameter, work_group); });
  std::ranges::sort(parameters, {}, &NamedValues::value_type::first);
  return fmt::format("{}\n{}\n{}", describe(parameters), memory, work_group.text());
}

std::string contest_key(const std::string& device, const std::string& study, const NamedValues& problem) {
  return fmt::format("{}\n{}\n{}", device, study, describe(problem));
}

RowLabels::RowLabels(const std::vector<const Row*>& rows) {
  const Row& first = *rows.front();
  memory_varies = std::ranges::any_of(rows, [&](const Row* row) { return row->memory != first.memory; });
  for (std::size_t i = 0; i < first.parameters.size(); ++i) {
    const auto differs = [&](const Row* row) {
      return row->parameters.at(i) != first.parameters[i] && !repeats_shape(row->parameters[i], row->work_group);
    };
    if (std::ranges::any_of(rows, differs)) varying_parameters.push_back(i);
  }
  work_group_varies = std::ranges::any_of(rows, [&](const Row* row) { return row->work_group != first.work_group; });
}

std::string RowLabels::operator()(const Row& row) const {
  std::vector<std::string> words;
  if (work_group_varies || (!memory_varies && varying_parameters.empty())) words.push_back(row.work_group.text());
  if (memory_varies) words.push_back(row.memory);
  for (const std::size_t i : varying_parameters) {
    if (row.parameters.at(i).second != Value("")) words.push_back(describe({row.parameters[i]}));
  }
  if (words.empty()) words.push_back(describe({row.parameters.at(varying_parameters.front())}));
  return fmt::to_string(fmt::join(words, " "));
}

}  // namespace warpsweep
