#include "explain/thinning.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/statistics.h"
#include "backends/table.h"
#include "base/digest.h"
#include "base/enum_names.h"
#include "base/invariant.h"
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

// `bytes` has the padding of each launch.
Job with_shared_padding(const Job& job, const std::vector<std::int64_t>& bytes, const Backend& backend) {
  Job padded{new_plan_id(), job.plan, job.program};
  std::string binary = job.program->binary;
  std::set<std::string> edited;
  auto padding = bytes.begin();
  for (Step& step : padded.plan.steps) {
    auto* launch = std::get_if<Launch>(&step);
    if (!launch) continue;
    if (backend.launch_sets_shared_bytes) {
      launch->shared_bytes += *padding++;
      continue;
    }
    if (edited.insert(launch->kernel).second)
      binary = with_shared_parameter(binary, launch->kernel, launch->arguments.empty());
    launch->arguments.push_back(
        {.kind = Argument::Kind::shared, .shared_bytes = std::max<std::int64_t>(*padding++, 4)});
  }
  if (edited.empty()) return padded;
  padded.plan.program_key = digest(binary);
  padded.program = std::make_shared<CompiledProgram>(CompiledProgram{binary});
  return padded;
}

// Unused shared memory for one launch. Shared memory is taken from the L1 cache, so a control run gives up as much of
// it but keeps its groups.
struct Padding {
  std::int64_t resident = 0;
  std::int64_t fewer = 0;  // 0 where there cannot be clearly fewer.
  std::int64_t thinning_bytes = 0;
  std::int64_t control_bytes = 0;
};

Padding padding_of(const Launch& launch, const CompiledProgram& program, const DeviceInfo& device) {
  const auto target = occupancy::find_target(device.architecture);
  if (!target) return {};
  const auto kernel = std::ranges::find(program.kernels, launch.kernel, &CompiledKernel::symbol);
  occupancy::Usage usage = usage_of(*kernel, launch);
  const std::int64_t own_bytes = usage.shared_bytes;
  Padding padding{std::min(occupancy_of(target->architecture, usage).groups_per_unit,
                           ceil_div(launch.groups.total(), device.units))};
  // A driver may add some bytes for alignment, which must not cost a group.
  constexpr std::int64_t step_bytes = 256;
  for (; usage.shared_bytes <= device.shared_bytes - step_bytes; usage.shared_bytes += step_bytes) {
    const std::int64_t fitting = occupancy_of(target->architecture, usage).groups_per_unit;
    const std::int64_t bytes = usage.shared_bytes - own_bytes;
    if (fitting >= padding.resident) padding.control_bytes = std::max<std::int64_t>(bytes - step_bytes, 0);
    if (fitting == padding.fewer || 4 * fitting > 3 * padding.resident) continue;
    if (fitting == 0 || (padding.fewer > 0 && fitting < padding.resident / 2)) break;
    padding.fewer = fitting;
    padding.thinning_bytes = bytes;
  }
  if (padding.fewer == 0) padding.control_bytes = 0;
  return padding;
}

}  // namespace

Thinning thin_out(Session& session, const Row& row, const Job& job, double launch_us) {
  const DeviceInfo& device = session.device;
  std::vector<std::int64_t> thinning_bytes;
  std::vector<std::int64_t> control_bytes;
  Padding main;  // Of the kernel whose occupancy the row gives.
  for (const Launch* launch : job.plan.launches()) {
    const Padding padding = padding_of(*launch, *job.program, device);
    thinning_bytes.push_back(padding.thinning_bytes);
    control_bytes.push_back(padding.control_bytes);
    if (main.resident == 0 || padding.resident == row.resources.groups_per_unit) main = padding;
  }
  if (main.fewer == 0) return {true};

  const auto net_time_us = [&](const std::vector<std::int64_t>& bytes) {
    const Job padded = with_shared_padding(job, bytes, backend_of(device));
    std::vector<double> times_us;
    for (const auto& result : session.bench.sample(std::vector<Bench::SampleOrder>(3, {&padded, row.median_us()}),
                                                   present(row.cache, "a kernel's row has a cache state"))) {
      if (const auto* failure = std::get_if<RowFailure>(&result)) throw RowFailure(*failure);
      times_us.push_back(std::get<Sample>(result).time_us);
    }
    return median(times_us) - launch_us;
  };
  const double control_us = std::max(net_time_us(control_bytes), row.median_us() - launch_us);
  return {true, main.resident, main.fewer, net_time_us(thinning_bytes) / control_us};
}

}  // namespace warpsweep
