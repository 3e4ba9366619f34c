#include "explain/demands.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <boost/algorithm/string/replace.hpp>
#include <map>
#include <tuple>

#include "base/enum_names.h"
#include "base/units.h"

namespace warpsweep {
namespace {

void add_transfer(std::vector<Demand>& demands, const Transfer& transfer, bool is_first, const Plan& plan,
                  const DeviceInfo& device) {
  const auto bytes = static_cast<double>(transfer.bytes);
  const Space from = plan.buffers[transfer.from].space;
  const Space to = plan.buffers[transfer.to].space;
  if (is_host(from) || is_host(to)) {
    const CardPart part = is_host(from) ? CardPart::to_card : CardPart::to_host;
    const std::string route =
        fmt::format("kind={} to={}", name_of(is_host(from) ? from : to), is_host(from) ? "card" : "host");
    demands.push_back({part, Cause::transfer, {"host", "gb_per_s", route}, bytes});
    if (is_first) demands.push_back({part, Cause::transfer, {"small-copy", "copy_ns", route}, 1});
  } else if (plan.footprint_bytes() > device.cache_bytes) {
    demands.push_back({CardPart::dram, Cause::bandwidth, {"dram", "gb_per_s"}, 2 * bytes});
  }
}

}  // namespace

std::vector<Demand> demands_of_steps(const Plan& plan, const DeviceInfo& device) {
  std::map<std::uint64_t, double> groups_by_size;
  double all_groups = 0;
  for (const Launch* launch : plan.launches()) {
    const auto threads = static_cast<std::uint64_t>(device.is_gpu ? launch->work_group.total() : 32);
    groups_by_size[std::clamp<std::uint64_t>(std::bit_floor(threads), 32, 1024)] +=
        static_cast<double>(launch->groups.total());
    all_groups += static_cast<double>(launch->groups.total());
  }
  std::vector<Demand> demands;
  demands.reserve(groups_by_size.size());
  for (const auto& [threads, groups] : groups_by_size) {
    demands.push_back({CardPart::dispatch,
                       Cause::dispatch,
                       {"dispatch", "group_start_ns", fmt::format("threads={}", threads)},
                       groups});
    demands.back().detail = fmt::format("needs {} groups and this {} starts one every {{each}}",
                                        format_count(all_groups), device.is_gpu ? "card" : "device");
  }
  for (const Step& step : plan.steps) {
    if (const auto* transfer = std::get_if<Transfer>(&step))
      add_transfer(demands, *transfer, &step == plan.steps.data(), plan, device);
  }
  return demands;
}

std::vector<Demand> stated_demands(const Row& row, const Plan& plan, const DeviceInfo& device) {
  if (plan.launches().empty()) return {};
  double input_bytes = 0;
  bool uses_host = false;
  for (const Buffer& buffer : plan.buffers) {
    if (buffer.role == Role::input || buffer.role == Role::inout) input_bytes += static_cast<double>(buffer.bytes());
    uses_host |= is_host(buffer.space) && buffer.bytes() > 1 << 20;
  }
  const double stated = uses_host ? 0 : row.bytes.value_or(0);
  double dram_bytes =
      std::min(stated, 2 * static_cast<double>(plan.footprint_bytes()) * static_cast<double>(plan.steps.size()));
  std::vector<Demand> demands;
  if (plan.footprint_bytes() <= device.cache_bytes) {
    // A CPU has several levels, and nothing says which one serves the data.
    if (device.is_gpu) demands.push_back({CardPart::l2, Cause::cache_bandwidth, {"l2", "gb_per_s"}, stated});
    // Of data that fits, a cold run must fetch the inputs once, and a warm one nothing.
    dram_bytes = row.cache == Cache::cold ? std::min(dram_bytes, input_bytes) : 0;
  }
  demands.push_back({CardPart::dram, Cause::bandwidth, {"dram", "gb_per_s"}, dram_bytes});
  const auto holds = [&](Scalar scalar) {
    return std::ranges::any_of(plan.buffers, [&](const Buffer& buffer) { return buffer.type.scalar == scalar; });
  };
  // Small floats may go through tensor cores, of which nothing is known here.
  if (std::ranges::any_of(std::array{Scalar::f8e5m2, Scalar::f8e4m3, Scalar::bf16, Scalar::f16}, holds)) return demands;
  const CardPart without_f32 = holds(Scalar::f64) ? CardPart::fp64 : CardPart::multiply;
  const CardPart pipe = holds(Scalar::f32) ? CardPart::fp32 : without_f32;
  const std::string study = pipe == CardPart::multiply ? "int32" : name_of(pipe);
  demands.push_back({pipe, Cause::compute, {study, "gflop_per_s"}, row.flops.value_or(0)});
  return demands;
}

std::vector<Cost> costs_of(const std::vector<Demand>& demands,
                           const std::function<std::optional<double>(const Ceiling&)>& figure_for) {
  std::map<std::tuple<CardPart, Cause, Cause, counting::Place, Habit>, std::pair<Cost, double>> lines;
  for (const Demand& demand : demands) {
    const auto figure = demand.ceiling.study.empty() ? 1.0 : figure_for(demand.ceiling);
    if (!figure) continue;
    const double each_us = (demand.ceiling.figure.ends_with("_ns") ? *figure : 1 / *figure) / 1000;
    const Cost empty{.part = demand.part,
                     .cause = demand.cause,
                     .waste_cause = demand.waste_cause,
                     .place = demand.place,
                     .habit = demand.habit};
    auto& [cost, greatest] =
        lines.try_emplace({demand.part, demand.cause, demand.waste_cause, demand.place, demand.habit}, empty, 0)
            .first->second;
    cost.time_us += demand.amount * each_us;
    cost.waste_us += demand.waste * each_us;
    const double weight = (demand.amount + demand.waste) * each_us;
    if (weight <= greatest) continue;
    greatest = weight;
    cost.detail = boost::replace_all_copy(demand.detail, "{each}", format_time(each_us));
    cost.access = demand.access;
  }
  std::vector<Cost> costs;
  costs.reserve(lines.size());
  for (const auto& [key, line] : lines) costs.push_back(line.first);
  return costs;
}

}  // namespace warpsweep
