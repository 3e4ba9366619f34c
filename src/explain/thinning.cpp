#include "explain/thinning.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/statistics.h"
#include "backends/table.h"
#include "base/enum_names.h"
#include "sweep/row_facts.h"

namespace warpsweep {
namespace {

// For a driver that loads PTX, and gives dynamic shared memory only to a parameter.
std::string with_shared_parameter(std::string ptx, const std::string& kernel, bool is_first) {
  const std::size_t close = ptx.find(')', ptx.find(fmt::format(".entry {}(", kernel)));
  if (close == std::string::npos)
    throw RowFailure(Status::skipped, "the kernel's parameters were not found in its PTX");
  return ptx.insert(close, fmt::format("{}.param .u64 .ptr .shared .align 4 ws_padding\n", is_first ? "" : ",\n"));
}

Job with_shared_padding(const Job& job, std::int64_t bytes, const Backend& backend) {
  Job padded{new_plan_id(), job.plan, job.program};
  auto& launch = std::get<Launch>(padded.plan.steps.front());
  if (backend.launch_sets_shared_bytes) {
    launch.shared_bytes += bytes;
    return padded;
  }
  padded.program = std::make_shared<CompiledProgram>(
      CompiledProgram{with_shared_parameter(job.program->binary, launch.kernel, launch.arguments.empty())});
  padded.plan.program_key += " padded " + launch.kernel;
  launch.arguments.push_back({.kind = Argument::Kind::shared, .shared_bytes = std::max<std::int64_t>(bytes, 4)});
  return padded;
}

// The most padding that still lets that many groups fit, or the least that lets no more fit.
std::optional<std::int64_t> padding_for(const Job& job, const DeviceInfo& device, std::int64_t groups_per_unit,
                                        bool is_most) {
  const auto target = occupancy::find_target(device.architecture);
  if (!target) return std::nullopt;
  const Launch& launch = *job.plan.launches().front();
  occupancy::Usage usage = usage_of(job.program->kernel(launch.kernel), launch);
  const std::int64_t own_bytes = usage.shared_bytes;
  constexpr std::int64_t step_bytes = 256;
  std::optional<std::int64_t> padding;
  for (; usage.shared_bytes <= device.shared_bytes - step_bytes; usage.shared_bytes += step_bytes) {
    const std::int64_t fitting = occupancy_of(target->architecture, usage).groups_per_unit;
    if (fitting == groups_per_unit && (is_most || !padding)) padding = usage.shared_bytes - own_bytes;
    if (fitting < groups_per_unit) break;
  }
  // A driver may add some bytes for alignment, which must not cost a group.
  if (padding && is_most) padding = std::max<std::int64_t>(*padding - step_bytes, 0);
  return padding;
}

}  // namespace

Thinning thin_out(Session& session, const Row& row, const Job& job, double launch_us) {
  const DeviceInfo& device = session.device;
  const std::int64_t resident =
      std::min(row.groups_per_unit.value_or(0), ceil_div(job.plan.launches().front()->groups.total(), device.units));
  std::int64_t fewer = std::max<std::int64_t>(resident / 2, 1);
  while (4 * fewer <= 3 * resident && !padding_for(job, device, fewer, false)) ++fewer;
  const auto padding = padding_for(job, device, fewer, false);
  if (4 * fewer > 3 * resident || !padding) return {true};

  const auto net_time_us = [&](std::int64_t bytes) {
    const Job padded = with_shared_padding(job, bytes, backend_of(device));
    std::vector<double> times_us;
    for (const auto& result : session.bench.sample(std::vector<Bench::SampleOrder>(3, {&padded, row.median_us}),
                                                   parse_enum<Cache>("cache", row.cache))) {
      if (const auto* failure = std::get_if<RowFailure>(&result)) throw RowFailure(*failure);
      times_us.push_back(std::get<Sample>(result).time_us);
    }
    return median(times_us) - launch_us;
  };
  // Shared memory is taken from the L1 cache, so a control run gives up as much of it but keeps its groups.
  const double control_us = net_time_us(padding_for(job, device, resident, true).value_or(0));
  return {true, resident, fewer, net_time_us(*padding) / std::max(control_us, row.median_us.value_or(0) - launch_us)};
}

}  // namespace warpsweep
