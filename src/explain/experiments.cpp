#include "explain/experiments.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/statistics.h"
#include "base/enum_names.h"
#include "base/units.h"
#include "explain/ptx_edits.h"
#include "occupancy/waves.h"
#include "sweep/row_facts.h"

namespace warpsweep {

Experiments::Experiments(Session& session, const Row& row, const Job& job, double launch_us)
    : session_(session),
      row_(row),
      job_(job),
      launch_us_(launch_us),
      net_us_(row.median_us.value_or(0) - launch_us),
      resident_(row.groups_per_unit.value_or(0)) {
  if (job.plan.steps.size() == 1) launch_ = std::get_if<Launch>(&job.plan.steps.front());
}

std::optional<Floor> Experiments::run() {
  if (!launch_ || resident_ == 0 || job_.program->ptx.empty()) return std::nullopt;
  // On a smaller grid, a kernel that reads its size would give each group more work.
  if (!reads_grid_size(job_.program->ptx, launch_->kernel)) {
    if (auto tail = without_the_last_wave()) return tail;
    if (auto latency = with_one_group()) return latency;
  }
  return with_fewer_resident_groups();
}

std::optional<double> Experiments::net_time_us(const Job& job) {
  const std::vector<Bench::SampleOrder> orders(3, {&job, row_.median_us});
  std::vector<double> times_us;
  for (const auto& result : session_.bench.sample(orders, parse_enum<Cache>("cache", row_.cache))) {
    if (!std::holds_alternative<Sample>(result)) return std::nullopt;
    times_us.push_back(std::get<Sample>(result).time_us);
  }
  return median(times_us) - launch_us_;
}

std::optional<double> Experiments::net_time_with_groups_us(const Shape& groups) {
  Job smaller{new_plan_id(), job_.plan, job_.program};
  std::get<Launch>(smaller.plan.steps.front()).groups = groups;
  return net_time_us(smaller);
}

std::optional<Floor> Experiments::without_the_last_wave() {
  const auto waves = occupancy::waves_of(launch_->groups.total(), resident_, session_.device.units);
  if (!waves || waves->count < 2 || waves->count > 4 || waves->last_fill > 0.5) return std::nullopt;
  Shape groups = launch_->groups;
  std::int64_t& outermost = groups.sizes.at(groups.dimensions() - 1);
  outermost = (launch_->groups.total() - waves->last_groups) / (groups.total() / outermost);
  if (outermost == 0) return std::nullopt;
  const auto whole_waves_us = net_time_with_groups_us(groups);
  const double kept_share = static_cast<double>(groups.total()) / static_cast<double>(launch_->groups.total());
  if (!whole_waves_us || *whole_waves_us > 0.8 * kept_share * net_us_) return std::nullopt;
  return Floor{"tail", net_us_,
               fmt::format("has a last wave that is {} full: with {} fewer groups it takes {} less time",
                           format_percent(waves->last_fill), format_percent(1 - kept_share),
                           format_percent(1 - *whole_waves_us / net_us_))};
}

std::optional<Floor> Experiments::with_one_group() {
  const auto waves = occupancy::waves_of(launch_->groups.total(), resident_, session_.device.units);
  // A group shorter than the launch's own jitter cannot be timed alone.
  if (!waves || net_us_ / static_cast<double>(waves->count) < launch_us_) return std::nullopt;
  const auto alone_us = launch_->groups.total() == 1 ? net_us_ : net_time_with_groups_us({});
  if (!alone_us) return std::nullopt;
  const double floor_us = *alone_us * static_cast<double>(waves->count);
  // Far above the time, the lone group was not like the others, or missed caches that they fill for each other.
  if (floor_us < explaining_share * net_us_ || floor_us > 1.15 * net_us_) return std::nullopt;
  return Floor{"latency", floor_us,
               fmt::format("is bound by latency: one group alone on the card takes {}{}", format_time(*alone_us),
                           waves->count > 1 ? fmt::format(", and there are {} waves of them", waves->count) : "")};
}

// The most padding that still lets that many groups fit, or the least that lets no more fit.
std::optional<std::int64_t> Experiments::padding_for(std::int64_t groups_per_unit, bool is_most) const {
  const auto target = occupancy::find_target(session_.device.architecture);
  if (!target) return std::nullopt;
  occupancy::Usage usage = usage_of(job_.program->kernel(launch_->kernel), *launch_);
  const std::int64_t own_bytes = usage.shared_bytes;
  constexpr std::int64_t step_bytes = 256;
  std::optional<std::int64_t> padding;
  for (; usage.shared_bytes <= session_.device.shared_bytes - step_bytes; usage.shared_bytes += step_bytes) {
    const std::int64_t fitting = occupancy_of(target->architecture, usage).groups_per_unit;
    if (fitting == groups_per_unit && (is_most || !padding)) padding = usage.shared_bytes - own_bytes;
    if (fitting < groups_per_unit) break;
  }
  // A driver may add some bytes for alignment, which must not cost a group.
  if (padding && is_most) padding = std::max<std::int64_t>(*padding - step_bytes, 0);
  return padding;
}

// By Little's law, a kernel that only waits takes twice as long with half the groups in flight.
std::optional<Floor> Experiments::with_fewer_resident_groups() {
  const std::int64_t resident = std::min(resident_, ceil_div(launch_->groups.total(), session_.device.units));
  std::int64_t fewer = std::max<std::int64_t>(resident / 2, 1);
  while (4 * fewer <= 3 * resident && !padding_for(fewer, false)) ++fewer;
  const auto padding = padding_for(fewer, false);
  // Shared memory is taken from the L1 cache, so a control run gives up as much of it but keeps its groups.
  const auto control_padding = padding_for(resident, true);
  if (4 * fewer > 3 * resident || !padding || !control_padding) return std::nullopt;
  const auto fewer_us = net_time_us(with_shared_padding(job_, *padding, backend_of(session_.device)));
  const double scale = static_cast<double>(fewer) / static_cast<double>(resident);
  if (!fewer_us || *fewer_us * scale < explaining_share * net_us_) return std::nullopt;
  const auto control_us = net_time_us(with_shared_padding(job_, *control_padding, backend_of(session_.device)));
  if (!control_us || *control_us > 1.25 * net_us_) return std::nullopt;
  const double slowdown = *fewer_us / std::max(*control_us, net_us_);
  // Most of the slowdown that Little's law predicts must be there.
  if (slowdown - 1 < (1 / scale - 1) / 2) return std::nullopt;
  return Floor{"latency", std::min(slowdown * scale, 1.0) * net_us_,
               fmt::format("is bound by latency: with {} groups per unit in place of {} it takes {:.1f}× as long",
                           fewer, resident, slowdown)};
}

}  // namespace warpsweep
