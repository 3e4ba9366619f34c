#include "explain/counter_evidence.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/units.h"
#include "explain/demands.h"

namespace warpsweep {
namespace {

constexpr const char* duration_ns = "gpu__time_duration.sum";
constexpr const char* warps_active_percent = "sm__warps_active.avg.pct_of_peak_sustained_active";
constexpr const char* dram_read = "dram__bytes_read.sum";
constexpr const char* dram_written = "dram__bytes_write.sum";
constexpr const char* dram_percent = "dram__throughput.avg.pct_of_peak_sustained_elapsed";
constexpr const char* l2_percent = "lts__throughput.avg.pct_of_peak_sustained_elapsed";
constexpr const char* l1_percent = "l1tex__throughput.avg.pct_of_peak_sustained_elapsed";
constexpr const char* unit_percent = "sm__instruction_throughput.avg.pct_of_peak_sustained_elapsed";
constexpr const char* issue_percent = "smsp__issue_active.avg.pct_of_peak_sustained_elapsed";
constexpr const char* conflicts = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum";
constexpr const char* shared_passes = "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum";
constexpr const char* all_passes = "l1tex__data_pipe_lsu_wavefronts.sum";
constexpr const char* warp_cycles = "smsp__warps_active.sum";

std::string access_counter(std::string_view what, const std::string& operation) {
  return fmt::format("l1tex__t_{}_pipe_lsu_mem_global_op_{}.sum", what, operation);
}
std::string stall_counter(std::string_view reason) { return fmt::format("smsp__warps_issue_stalled_{}.sum", reason); }

struct Wait {
  std::vector<std::string_view> reasons;
  const char* bound;
  const char* cause;
  bool is_for_global_memory = false;
};

const std::array<Wait, 6>& waits() {
  static const std::array<Wait, 6> all{{
      {{"long_scoreboard"}, "latency", "loads from memory", true},
      {{"short_scoreboard", "mio_throttle"}, "latency", "shared memory, constants or special functions"},
      {{"wait", "math_pipe_throttle", "branch_resolving"}, "latency", "the results of earlier instructions"},
      {{"barrier", "membar"}, "barrier", "barriers"},
      {{"lg_throttle", "drain"}, "memory_queue", "room in the queue of global and local accesses", true},
      {{"tex_throttle"}, "texture", "the texture units"},
  }};
  return all;
}

}  // namespace

std::vector<std::string> traffic_counters() {
  std::vector<std::string> names{warps_active_percent, dram_read, dram_written, conflicts};
  for (const char* operation : {"ld", "st"})
    names.insert(names.end(), {access_counter("sectors", operation), access_counter("requests", operation)});
  return names;
}

std::vector<std::string> activity_counters() {
  std::vector<std::string> names{duration_ns,   dram_percent,  l2_percent, l1_percent, unit_percent,
                                 issue_percent, shared_passes, all_passes, warp_cycles};
  for (const Wait& wait : waits()) std::ranges::transform(wait.reasons, std::back_inserter(names), stall_counter);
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

double CounterEvidence::busy_us(const std::string& percent_counter) const {
  return reading(percent_counter) / 100 * reading(duration_ns) / 1000;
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

// Sixteen bytes per thread take 16 sectors when coalesced; below that only the trace can tell.
bool CounterEvidence::is_uncoalesced(const std::optional<Traffic>& traffic) const {
  return most_sectors_per_request() > 17 ||
         (traffic && (is_scattered(traffic->global_loads) || is_scattered(traffic->global_stores)));
}

std::vector<Floor> CounterEvidence::busy_parts(const std::optional<Traffic>& traffic, double time_us) const {
  const auto part = [&](const char* counter, const char* what, const std::string& name, const std::string& cause = "") {
    return Floor{name, busy_us(counter),
                 fmt::format("{}keeps {} busy {} of the time", cause, what,
                             format_percent(std::min(busy_us(counter) / time_us, 1.0)))};
  };
  const std::string pattern = "has an uncoalesced access pattern that ";
  const auto memory_part = [&](const char* counter, const char* what, const char* name) {
    return is_uncoalesced(traffic) ? part(counter, what, "access_pattern", pattern) : part(counter, what, name);
  };
  std::vector<Floor> parts{part(unit_percent, "the arithmetic and issue units", "compute")};
  const bool moves_extra = !traffic || traffic->unknown_requests() > 0 ||
                           reading(dram_read) + reading(dram_written) >= 1.5 * traffic->useful_bytes;
  parts.push_back(moves_extra ? memory_part(dram_percent, "DRAM", "bandwidth")
                              : part(dram_percent, "DRAM", "bandwidth"));
  const auto all_of = [](const ptx::GlobalAccesses& accesses) { return accesses.requests + accesses.unknown_requests; };
  const bool is_mostly_atomics =
      traffic && all_of(traffic->global_atomics) > (all_of(traffic->global_loads) + all_of(traffic->global_stores)) / 2;
  parts.push_back(is_mostly_atomics ? part(l2_percent, "the L2 cache", "atomics", "does atomics, which ")
                                    : memory_part(l2_percent, "the L2 cache", "cache_bandwidth"));
  if (reading(shared_passes) < reading(all_passes) / 2) {
    parts.push_back(memory_part(l1_percent, "the L1 cache", "l1_bandwidth"));
  } else if (reading(conflicts) > reading(shared_passes) / 3) {
    parts.push_back(part(l1_percent, "shared memory", "bank_conflicts",
                         fmt::format("loses {} of its passes to bank conflicts, which ",
                                     format_percent(reading(conflicts) / reading(shared_passes)))));
  } else {
    parts.push_back(part(l1_percent, "shared memory", "shared_bandwidth"));
  }
  return parts;
}

std::optional<Floor> CounterEvidence::longest_wait(const std::optional<Traffic>& traffic, double net_us) const {
  const auto share_of = [&](const Wait& wait) {
    double cycles = 0;
    for (const std::string_view reason : wait.reasons) cycles += reading(stall_counter(reason));
    return cycles / std::max(reading(warp_cycles), 1.0);
  };
  const Wait& longest = *std::ranges::max_element(waits(), {}, share_of);
  const double idle_share = 1 - busy_us(issue_percent) / net_us;
  if (share_of(longest) < 0.4 || idle_share < 0.3) return std::nullopt;
  if (longest.is_for_global_memory && is_uncoalesced(traffic)) {
    return Floor{"access_pattern", net_us,
                 fmt::format("has an uncoalesced access pattern, and its warps spend {} of their time waiting for {}",
                             format_percent(share_of(longest)), longest.cause)};
  }
  return Floor{longest.bound, net_us,
               fmt::format("saturates no part of the card, and its warps spend {} of their time waiting for {}",
                           format_percent(share_of(longest)), longest.cause)};
}

}  // namespace warpsweep
