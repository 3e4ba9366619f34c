#include "results/row.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "analysis/statistics.h"
#include "analysis/ties.h"
#include "base/text.h"

namespace warpsweep {

void Row::fail(Status kind, std::string why) {
  status = kind;
  message = std::move(why);
  samples_us.clear();
  timing.clear();
  batch.reset();
  metrics.clear();
  limits.clear();
  bound.clear();
  explanation.clear();
  evidence.clear();
  advice.clear();
  speedup.reset();
  watts.reset();
  samples_watts.clear();
  fastest = fastest_in_memory = false;
  if (kind != Status::wrong_result) verified = Verified::none;
  summarize_samples();
}

void Row::summarize_samples() {
  median_us = ci_low_us = ci_high_us = gb_per_s = gflop_per_s = energy_j = std::nullopt;
  if (samples_us.empty()) return;
  const Estimate time_us = estimate(samples_us, verdict_confidence);
  median_us = time_us.median;
  if (time_us.interval) {
    ci_low_us = time_us.interval->low;
    ci_high_us = time_us.interval->high;
  }
  if (watts) energy_j = *watts * time_us.median / 1e6;
  if (bytes) gb_per_s = *bytes / time_us.median / 1e3;
  if (flops) gflop_per_s = *flops / time_us.median / 1e3;
}

std::vector<double> Row::cost_samples() const {
  if (objective == Objective::time) return samples_us;
  // Power varies far more than time does. Another tuner's joules need not be its watts times the median.
  std::vector<double> costs = samples_watts.empty() ? samples_us : samples_watts;
  const double typical = (samples_watts.empty() ? median_us : watts).value_or(1);
  for (double& cost : costs) cost *= energy_j.value_or(0) / typical;
  return costs;
}

void Row::cast_doubt(const Doubt& cause) {
  verified = Verified::none;
  if (doubt && cause.cause != DoubtCause::disputed) return;  // A dispute also keeps the row from winning.
  doubt = cause;
  add_note(doubt_note());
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
