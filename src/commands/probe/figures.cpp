#include "commands/probe/figures.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "backends/table.h"
#include "explain/ceilings.h"

namespace warpsweep {
namespace {

// Per unit and cycle: multiply-adds of each type, and bytes of shared memory or L1. From NVIDIA's programming guide.
struct UnitRates {
  std::string_view architecture;
  double fp32, fp64, fp16, int32, shared_bytes;
};

constexpr std::array<UnitRates, 6> unit_rates{{
    {"sm_70", 64, 32, 128, 64, 128},
    {"sm_75", 64, 2, 128, 64, 64},
    {"sm_80", 64, 32, 256, 64, 128},
    {"sm_86", 128, 2, 128, 64, 128},
    {"sm_89", 128, 2, 128, 64, 128},
    {"sm_90", 128, 64, 256, 64, 128},
}};

std::optional<double> peak(const DeviceInfo& device, double UnitRates::* rate, double factor) {
  const auto* const known = std::ranges::find(unit_rates, device.architecture, &UnitRates::architecture);
  if (known == unit_rates.end()) return std::nullopt;
  return known->*rate * factor * static_cast<double>(device.units * device.clock_mhz) / 1000;
}

std::vector<Figure> figures_of(const DeviceInfo& device, std::map<std::string, std::vector<Row>>& rows) {
  const auto figure = [&](const std::string& study, const char* name, const char* problem = "") {
    return figure_of(rows["probe/" + study], name, problem);
  };
  const auto per_ns = [](std::optional<double> each_ns) {
    return each_ns ? std::optional(1 / *each_ns) : std::nullopt;
  };
  const auto atomics = [&](const char* problem) { return per_ns(figure("atomics", "atomic_ns", problem)); };
  const auto arrival_ns = figure("barrier", "arrival_ns");
  constexpr double warps_per_group = 8;
  const auto barrier_ns =
      arrival_ns ? std::optional(*arrival_ns * warps_per_group * static_cast<double>(device.units)) : std::nullopt;
  std::vector<Figure> figures{
      {"dram", "DRAM, copying", figure("dram", "gb_per_s"), "GB/s",
       device.bus_gb_per_s > 0 ? std::optional(device.bus_gb_per_s) : std::nullopt},
      {"l2", "last-level cache, reading", figure("l2", "gb_per_s"), "GB/s"},
      {"l1", "first-level cache, reading", figure("l1", "gb_per_s"), "GB/s", peak(device, &UnitRates::shared_bytes, 1)},
      {"shared", "shared memory, reading", figure("shared", "gb_per_s"), "GB/s",
       peak(device, &UnitRates::shared_bytes, 1)},
      {"scattered_loads", "scattered loads from the cache", per_ns(figure("l2-scattered", "sector_ns")), "G/s"},
      {"scattered_stores", "scattered stores", per_ns(figure("scattered-stores", "sector_ns")), "G/s"}};
  for (const auto& [type, rate] : {std::pair{"fp32", &UnitRates::fp32},
                                   {"fp64", &UnitRates::fp64},
                                   {"fp16", &UnitRates::fp16},
                                   {"int32", &UnitRates::int32}}) {
    figures.push_back({type, std::string(type) + " multiply-adds", figure(type, "gflop_per_s"),
                       rate == &UnitRates::int32 ? "GOP/s" : "GFLOP/s", peak(device, rate, 2)});
  }
  for (const std::string type : {"tf32", "f16", "f16_sums", "bf16", "fp8", "int8", "f64"}) {
    if (!runs_ptx(device)) break;
    figures.push_back({"tensor_" + type, "tensor cores by mma.sync, " + type,
                       figure("tensor", "gflop_per_s", ("type=" + type).c_str()),
                       type == "int8" ? "GOP/s" : "GFLOP/s"});
  }
  for (const auto& [pipe, title] : {std::pair<std::string, const char*>{"issue", "instructions of any kind"},
                                    {"logic", "logic and shifts"},
                                    {"special", "special functions"},
                                    {"shuffle", "shuffles"}}) {
    if (const auto warps = per_ns(figure("pipes", "each_ns", ("pipe=" + pipe).c_str())))
      figures.push_back({pipe, title, *warps * 32, "GOP/s"});
  }
  if (const auto lines = per_ns(figure("pipes", "each_ns", "pipe=l2_store")))
    figures.insert(figures.begin() + 2, {"l2_writes", "last-level cache, writing", *lines * 128, "GB/s"});
  if (const auto warps = per_ns(figure("texture", "each_ns")))
    figures.push_back({"texture", "texture fetches", *warps * 32, "G/s"});
  figures.insert(
      figures.end(),
      {{"launch", "empty launch, alone", figure("launch", "median_us"), "µs"},
       {"launch_batched", "empty launch, in a queue", figure("launch-batched", "median_us"), "µs"},
       {"group_start", "starting a group of 32", figure("dispatch", "group_start_ns", "threads=32"), "ns"},
       {"barrier", "barrier of 256 threads, on a full unit", barrier_ns, "ns"},
       {"global_atomics_one", "global atomics, one address", atomics("place=global addresses=one"), "G/s"},
       {"global_atomics", "global atomics, different addresses", atomics("place=global addresses=different"), "G/s"},
       {"shared_atomics_one", "shared atomics, one address", atomics("place=shared addresses=one"), "G/s"},
       {"shared_atomics", "shared atomics, different addresses", atomics("place=shared addresses=different"), "G/s"},
       {"pinned_to_card", "pinned host memory to the card", figure("host", "gb_per_s", "kind=pinned to=card"), "GB/s"},
       {"pinned_to_host", "the card to pinned host memory", figure("host", "gb_per_s", "kind=pinned to=host"), "GB/s"},
       {"pageable_to_card", "pageable host memory to the card", figure("host", "gb_per_s", "kind=pageable to=card"),
        "GB/s"},
       {"pageable_to_host", "the card to pageable host memory", figure("host", "gb_per_s", "kind=pageable to=host"),
        "GB/s"}});
  return figures;
}

}  // namespace

std::vector<LatencyPoint> levels_of(const std::vector<LatencyPoint>& curve) {
  const auto is_step = [](const LatencyPoint& smaller, const LatencyPoint& larger) {
    constexpr double steepest_plateau = 0.2;  // On logarithmic axes.
    return larger.latency_ns / smaller.latency_ns >
           std::pow(static_cast<double>(larger.bytes) / static_cast<double>(smaller.bytes), steepest_plateau);
  };
  std::vector<LatencyPoint> levels;
  for (auto first = curve.begin(); first != curve.end();) {
    auto end = std::adjacent_find(first, curve.end(), is_step);
    if (end != curve.end()) ++end;
    // Less than a doubling is the slope between two levels, unless the curve ends there.
    const bool is_level = std::prev(end)->bytes >= 2 * first->bytes || end == curve.end();
    if (is_level) {
      const LatencyPoint& typical = end == curve.end() ? curve.back() : first[(end - first) / 2];
      levels.push_back({std::prev(end)->bytes, typical.latency_ns, typical.cycles});
    }
    first = end;
  }
  return levels;
}

CardProfile profile_of(const DeviceInfo& device, const std::vector<Row>& rows) {
  std::map<std::string, std::vector<Row>> by_study;
  for (const Row& row : rows) by_study[row.study].push_back(row);
  CardProfile profile{device, figures_of(device, by_study)};
  for (const Row& row : by_study["probe/latency"]) {
    const auto latency_ns = figure_of(row, "latency_ns");
    if (latency_ns && !row.problem.empty())
      profile.latency.push_back({row.problem.front().second.integer() * 1024, *latency_ns, figure_of(row, "cycles")});
  }
  profile.levels = levels_of(profile.latency);
  return profile;
}

}  // namespace warpsweep
