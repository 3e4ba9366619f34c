#include "sweep/row_facts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "backends/table.h"
#include "base/clock.h"
#include "base/enum_names.h"
#include "base/units.h"
#include "study/model/name_usage.h"

namespace warpsweep {

Row blank_row(const ProblemSpace& space, std::int64_t variant, const DeviceInfo& device) {
  const Study& study = *space.study;
  const Variant& point = space.variants.at(variant);
  return {.study = study.name,
          .device = device.id,
          .device_name = device.name,
          .started_at = utc_timestamp(),
          .problem = space.problem(),
          .parameters = parameters_of(study, point),
          .memory = name_of(point.memory),
          .work_group = point.work_group,
          .variant = variant,
          .cache = study.runs_a_program() ? std::nullopt : std::optional(study.first().cache),
          .is_baseline = variant == space.baseline};
}

const Launch* main_launch(const Job& job, Session& session) {
  const std::vector<const Launch*> launches = job.plan.launches();
  if (launches.empty()) return nullptr;
  if (std::ranges::all_of(launches, [&](const Launch* launch) { return launch->kernel == launches.front()->kernel; }))
    return launches.front();
  const auto times_us = session.kernel_bench().time_steps_us(job);
  std::map<std::string, double> kernel_us;
  for (std::size_t i = 0; i < times_us.size(); ++i) {
    if (const auto* launch = std::get_if<Launch>(&job.plan.steps[i])) kernel_us[launch->kernel] += times_us[i];
  }
  return *std::ranges::max_element(launches, {}, [&](const Launch* launch) { return kernel_us[launch->kernel]; });
}

occupancy::Usage usage_of(const CompiledKernel& kernel, const Launch& launch) {
  return {launch.work_group.total(),
          kernel.registers.value_or(0),
          kernel.shared_bytes.value_or(0) + launch.dynamic_shared_bytes(),
          kernel.barriers.value_or(0),
          kernel.scalar_registers.value_or(0),
          kernel.sub_group_size.value_or(0)};
}

void add_resources(Row& row, const CompiledKernel& kernel, const Launch& launch, const DeviceInfo& device) {
  const occupancy::Usage usage = usage_of(kernel, launch);
  row.groups = launch.groups;
  row.resources.registers = kernel.registers;
  row.resources.spill_bytes = kernel.spill_bytes;
  row.resources.stack_bytes = kernel.stack_bytes;
  if (kernel.shared_bytes) row.resources.shared_bytes = usage.shared_bytes;
  const auto target = kernel.registers ? occupancy::find_target(device.architecture) : std::nullopt;
  if (!target) return;
  const occupancy::Occupancy result = occupancy_of(target->architecture, usage);
  row.resources.groups_per_unit = result.groups_per_unit;
  row.resources.occupancy = result.occupancy;
  row.resources.occupancy_limit = result.limits;
  if (result.groups_per_unit > 0) return;
  const bool has_cure = runs_ptx(device) && result.limits == std::vector<std::string>{"registers"};
  throw RowFailure(Status::skipped,
                   result.message + (has_cure ? R"(; "launch_bounds": true under 'kernel' makes them fit)" : ""));
}

// A cluster's groups must lie on neighbouring units, so some room may stay unused.
void add_cluster_limit(Row& row, const Job& job, const Launch& launch, Session& session) {
  if (launch.cluster.total() == 1 || !row.resources.groups_per_unit || !row.resources.occupancy) return;
  const auto is_it = [&](const Step& step) { return std::get_if<Launch>(&step) == &launch; };
  const std::size_t step = std::ranges::find_if(job.plan.steps, is_it) - job.plan.steps.begin();
  const std::int64_t groups = session.kernel_bench().resident_clusters(job, step) * launch.cluster.total();
  const std::int64_t room = *row.resources.groups_per_unit * session.device.units;
  if (groups + launch.cluster.total() > room) return;
  *row.resources.occupancy *= static_cast<double>(groups) / static_cast<double>(room);
  row.resources.occupancy_limit = {"cluster"};
}

void add_compiler_facts(Row& row, const Job& job, const DeviceInfo& device) {
  if (job.program) row.build.compiler = job.program->compiler;
  if (job.program && job.program->compile_s > 0) row.build.compile_s = job.program->compile_s;
  for (const Launch* launch : job.plan.launches())
    add_resources(row, job.program->kernel(launch->kernel, launch->work_group), *launch, device);
}

void add_observation(Row& row, const Observation& seen) {
  if (seen.work_group && row.work_group != Shape{} && row.work_group != seen.work_group)
    row.add_note(fmt::format("it was told {}, but ran another shape", row.work_group.text()));
  row.work_group = seen.work_group.value_or(row.work_group);
  row.groups = seen.groups;
  row.resources.registers = seen.registers;
  row.resources.occupancy = seen.occupancy;
  for (const std::string& note : seen.notes) row.add_note(note);
}

void add_cache_notes(Row& row, const Plan& plan, const DeviceInfo& device) {
  const std::optional<double> gb_per_s = row.time ? row.time->gb_per_s : std::nullopt;
  if (!gb_per_s || plan.buffers.empty()) return;
  if (plan.footprint_bytes() <= device.cache_bytes) {
    row.add_note(fmt::format("the data fits in the {} cache, so GB/s may exceed what the memory sustains",
                             format_bytes(static_cast<double>(device.cache_bytes))));
  } else if (device.bus_gb_per_s > 0 && *gb_per_s > device.bus_gb_per_s) {
    row.add_note(fmt::format("GB/s exceeds the bus's {}: the cache served part of the data, or 'bytes' is overstated",
                             format_figure(device.bus_gb_per_s)));
  }
}

void add_card_notes(Row& row, const CardState& state, std::int64_t top_clock_mhz) {
  const double clock_share = state.clock_mhz / static_cast<double>(top_clock_mhz);
  const bool is_throttled = clock_share > 0 && clock_share < 0.95;
  const bool is_shared = state.lost_share > 0.1;
  // In steps of 5%, so that rows share one note.
  if (is_throttled)
    row.add_note(fmt::format("the card was throttled or held to about {:.0f}% of its {} MHz",
                             std::floor(clock_share * 20) * 5, top_clock_mhz));
  if (is_shared) row.add_note("another process was using the card, so the times may be too long");
  row.is_disturbed |= is_throttled || is_shared;
}

void add_metrics(Row& row, const ProblemSpace& space, Session& session) {
  const Recipe& recipe = space.recipe_of(row.variant);
  if (recipe.metrics.empty()) return;
  std::vector<const Expression*> expressions;
  expressions.reserve(recipe.metrics.size());
  for (const MetricSpec& metric : recipe.metrics) expressions.push_back(&metric.value);
  std::vector<std::string> buffers;
  for (const std::string& name : names_read(recipe, expressions)) {
    if (name.ends_with(".min") || name.ends_with(".mean") || name.ends_with(".max"))
      buffers.push_back(name.substr(0, name.rfind('.')));
  }
  NamedValues measured{{"median_us", Value(row.median_us())}};
  if (!buffers.empty()) {
    const Job job = session.job_for(space.resolve(row.variant, session.device));
    for (const Metric& figure : session.kernel_bench().summarize(job, buffers)) {
      if (figure.value) measured.emplace_back(figure.name, Value(*figure.value));
    }
  }
  DeviceInfo device = session.device;
  device.clock_mhz = session.top_clock_mhz;
  if (row.time) row.time->metrics = resolve_metrics(recipe, space.variants.at(row.variant), device, measured);
}

}  // namespace warpsweep
