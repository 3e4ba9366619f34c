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

std::string access_counter(std::string_view what, const std::string& operation) {
  return fmt::format("l1tex__t_{}_pipe_lsu_mem_global_op_{}.sum", what, operation);
}

}  // namespace

std::vector<std::string> traffic_counters() {
  std::vector<std::string> names{warps_active_percent, dram_read, dram_written, conflicts};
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

std::string CounterEvidence::remark_on(const std::string& bound) const {
  if (bound == "dispatch" || bound == "latency" || bound == "tail")
    return fmt::format(" (achieved occupancy: {})", format_percent(reading(warps_active_percent) / 100));
  if (const auto bytes = dram_bytes(); bytes && bound == "bandwidth")
    return fmt::format(" (counted: {} moved)", format_bytes(*bytes));
  if (bound == "bank_conflicts") return fmt::format(" (counted: {} conflicts)", format_count(reading(conflicts)));
  return bound == "access_pattern" ? fmt::format(" (counted: {:.1f} sectors per request)", most_sectors_per_request())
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
