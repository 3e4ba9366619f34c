#include "explain/counter_evidence.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/units.h"

namespace warpsweep {
namespace {

constexpr const char* warps_active_percent = "sm__warps_active.avg.pct_of_peak_sustained_active";
constexpr const char* dram_read = "dram__bytes_read.sum";
constexpr const char* dram_written = "dram__bytes_write.sum";
constexpr const char* conflicts = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum";

constexpr const char* warps_active = "smsp__warps_active.sum";

struct Stall {
  const char* reason;
  const char* words;  // They continue "Its warps wait for".
  bool is_for_a_result = false;
};

constexpr std::array<Stall, 8> stalls{{{"long_scoreboard", "loads", true},
                                       {"short_scoreboard", "shared memory and special functions", true},
                                       {"wait", "the results of arithmetic", true},
                                       {"barrier", "barriers"},
                                       {"no_instruction", "instructions to be fetched"},
                                       {"math_pipe_throttle", "a busy pipe"},
                                       {"mio_throttle", "the queue to shared memory"},
                                       {"lg_throttle", "the queue to global memory"}}};

std::string stall_counter(const char* reason) { return fmt::format("smsp__warps_issue_stalled_{}.sum", reason); }

// What the threads need is known, so any difference is waste where there is some.
void scale_to(std::vector<Cost>& costs, double counted_us) {
  double needed_us = 0;
  double wasted_us = 0;
  for (const Cost& cost : costs) {
    needed_us += cost.part == CardPart::dram ? cost.time_us - cost.waste_us : 0;
    wasted_us += cost.part == CardPart::dram ? cost.waste_us : 0;
  }
  if (needed_us + wasted_us == 0) return costs.push_back({CardPart::dram, Cause::bandwidth, counted_us});
  const bool has_waste = wasted_us > needed_us / 10 && counted_us > needed_us;
  const double need_factor = has_waste ? 1 : counted_us / (needed_us + wasted_us);
  const double waste_factor = has_waste ? (counted_us - needed_us) / wasted_us : need_factor;
  for (Cost& cost : costs) {
    if (cost.part != CardPart::dram) continue;
    cost.time_us = (cost.time_us - cost.waste_us) * need_factor + cost.waste_us * waste_factor;
    cost.waste_us *= waste_factor;
  }
}

std::string access_counter(std::string_view what, const std::string& operation) {
  return fmt::format("l1tex__t_{}_pipe_lsu_mem_global_op_{}.sum", what, operation);
}

}  // namespace

std::vector<std::string> wanted_counters() {
  std::vector<std::string> names{warps_active_percent, dram_read, dram_written, conflicts, warps_active};
  for (const Stall& stall : stalls) names.push_back(stall_counter(stall.reason));
  for (const char* operation : {"ld", "st"})
    names.insert(names.end(), {access_counter("sectors", operation), access_counter("requests", operation)});
  return names;
}

void CounterEvidence::add(const std::vector<std::string>& names, const std::vector<double>& readings) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (std::isfinite(readings.at(i))) readings_[names[i]] = readings[i];
  }
}

// A chip that shares the host's memory has no such counters.
std::optional<double> CounterEvidence::dram_bytes() const {
  return readings_.contains(dram_read) ? std::optional(reading(dram_read) + reading(dram_written)) : std::nullopt;
}

double CounterEvidence::stalled_share(const char* reason) const {
  return reading(stall_counter(reason)) / std::max(reading(warps_active), 1.0);
}

void CounterEvidence::correct(Evidence& evidence, std::optional<double> dram_gb_per_s) const {
  const std::optional<double> bytes = dram_bytes();
  evidence.readings = {bytes && dram_gb_per_s};
  if (bytes && dram_gb_per_s) scale_to(evidence.costs, *bytes / *dram_gb_per_s / 1000);
  for (const Stall& stall : stalls)
    evidence.readings.waiting_share += stall.is_for_a_result ? stalled_share(stall.reason) : 0;
}

std::string CounterEvidence::remark_on(Cause bound) const {
  const Stall worst = std::ranges::max(stalls, {}, [&](const Stall& each) { return stalled_share(each.reason); });
  if (const double share = stalled_share(worst.reason); bound == Cause::none && share > 0)
    return fmt::format(" (counted: its warps wait for {} for {} of their time)", worst.words, format_percent(share));
  if (bound == Cause::dispatch || bound == Cause::latency || bound == Cause::tail)
    return fmt::format(" (achieved occupancy: {})", format_percent(reading(warps_active_percent) / 100));
  if (const auto bytes = dram_bytes(); bytes && bound == Cause::bandwidth)
    return fmt::format(" (counted: {} moved)", format_bytes(*bytes));
  if (bound == Cause::bank_conflicts) return fmt::format(" (counted: {} conflicts)", format_count(reading(conflicts)));
  return bound == Cause::access_pattern
             ? fmt::format(" (counted: {:.1f} sectors per request)", most_sectors_per_request())
             : "";
}

double CounterEvidence::most_sectors_per_request() const {
  return std::max(sectors_per_request("ld").value_or(0), sectors_per_request("st").value_or(0));
}

std::optional<double> CounterEvidence::sectors_per_request(const std::string& operation) const {
  const double requests = reading(access_counter("requests", operation));
  return requests > 0 ? std::optional(reading(access_counter("sectors", operation)) / requests) : std::nullopt;
}

std::vector<Metric> CounterEvidence::metrics() const {
  return {{"achieved_occupancy", reading(warps_active_percent) / 100, "share"},
          {"dram_bytes", dram_bytes(), "bytes"},
          {"load_sectors_per_request", sectors_per_request("ld"), "sectors"},
          {"store_sectors_per_request", sectors_per_request("st"), "sectors"},
          {"bank_conflicts", reading(conflicts), "conflicts"}};
}

}  // namespace warpsweep
