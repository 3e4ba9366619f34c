#include "explain/advice.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

namespace warpsweep {
namespace {

struct Cure {
  const char* text;
  std::string_view lifts;  // The other causes that it usually lightens too.
};

const Cure& cure_for(const std::string& cause) {
  constexpr std::string_view overhead = "issue integer divergence";
  constexpr std::string_view reuse =
      "issue integer l1_bandwidth shared_bandwidth cache_bandwidth barrier texture dispatch";
  constexpr std::string_view any_work =
      "issue integer compute special_functions l1_bandwidth shared_bandwidth constant";
  static const std::map<std::string, Cure> cures{
      {"launch", {"give each launch more work, or fuse kernels", "dispatch"}},
      {"dispatch", {"use larger groups, or give each thread more elements", overhead}},
      {"transfer", {"keep the data on the card, pin the host's memory, or overlap the copies with kernels", ""}},
      {"bandwidth",
       {"move fewer bytes: use narrower types, or fuse it with the kernels around it", "cache_bandwidth dispatch"}},
      {"cache_bandwidth", {"reuse the data in registers or shared memory", reuse}},
      {"l1_bandwidth", {"compute several outputs in each thread, so that values are reused from registers", reuse}},
      {"shared_bandwidth", {"compute several outputs in each thread, so that values are reused from registers", reuse}},
      {"texture", {"fetch less often: reuse values from registers, or read with plain loads", reuse}},
      {"access_pattern",
       {"let neighbouring threads touch neighbouring addresses: make the thread's x the fastest index, or pass the "
        "data through shared memory",
        overhead}},
      {"bank_conflicts", {"pad each row of the array by one access's width, or swizzle its index", overhead}},
      {"constant", {"hold a table that lanes index differently in shared memory", overhead}},
      {"atomics",
       {"combine the updates within each warp or group first",
        "issue integer l1_bandwidth cache_bandwidth shared_bandwidth"}},
      {"spills",
       {"allow more registers, keep fewer values alive, and index a thread's arrays only with constants", overhead}},
      {"compute", {"do less arithmetic, or use a narrower type or the tensor cores", any_work}},
      {"integer", {"simplify the index arithmetic, and divide only by constants or powers of two", any_work}},
      {"issue", {"use fewer instructions: unroll, load vectors, and move checks out of loops", any_work}},
      {"special_functions",
       {"take roots, exponentials and conversions out of loops, or share their results", any_work}},
      {"tensor",
       {"use a narrower type, or the card's newest matrix instructions",
        "issue integer compute l1_bandwidth shared_bandwidth cache_bandwidth"}},
      {"divergence",
       {"let the threads of a warp take the same path, as by sorting the work, and fill whole warps",
        "issue integer l1_bandwidth shared_bandwidth"}},
      {"barrier",
       {"use fewer barriers, smaller groups, or shuffles within a warp", "issue integer divergence shared_bandwidth"}},
      {"tail", {"split the work into more groups of equal length", overhead}},
      {"latency", {"keep more warps resident, or give each thread independent loads and sums", overhead}}};
  return cures.at(cause);
}

// The next floor: the highest that is left with the cause gone.
std::optional<double> speedup_at_most(const std::string& cause, const Evidence& evidence) {
  const std::string lifted = fmt::format(" {} {} latency ", cause, cure_for(cause).lifts);
  const auto is_lifted = [&](const std::string& name) { return lifted.find(" " + name + " ") != std::string::npos; };
  std::map<CardPart, double> left_us;
  for (const Cost& cost : evidence.costs) {
    if (!is_lifted(cost.cause)) left_us[cost.part] += cost.time_us - (is_lifted(cost.waste_cause) ? cost.waste_us : 0);
  }
  double next_us = 0;
  for (const Floor& floor : floors_of(evidence)) next_us = std::max(next_us, left_us[floor.part]);
  // A launch overlaps with the work in part. Without it, a tiny kernel has no floor.
  if (cause == "launch") return std::nullopt;
  return std::max(evidence.time_us / std::max({next_us, evidence.launch_us, evidence.time_us / 1000}), 1.0);
}

}  // namespace

std::vector<Advice> advice_for(const Finding& finding, const Evidence& evidence) {
  constexpr std::size_t most_lines = 3;
  constexpr double least_share_of_a_further_line = 0.2;  // Or its cure would hardly show.
  std::vector<Advice> all;
  for (const Floor& floor : finding.named) {
    const char* cure = cure_for(floor.cause).text;
    const std::optional<double> gain = speedup_at_most(floor.cause, evidence);
    const auto weight_of = [&](const Cost& cost) { return floor.is_waste ? cost.waste_us : cost.time_us; };
    const std::vector<Cost> costs = costs_behind(floor, evidence);
    double whole_us = 0;
    for (const Cost& cost : costs) whole_us += weight_of(cost);
    const std::size_t before = all.size();
    for (const Cost& cost : costs) {
      if (cost.place.line == 0 || all.size() == before + most_lines ||
          (all.size() > before && weight_of(cost) < least_share_of_a_further_line * whole_us))
        continue;
      const auto is_same_line = [&](const Advice& advice) {
        return advice.file == cost.place.file && advice.line == cost.place.line;
      };
      if (std::ranges::any_of(std::span(all).subspan(before), is_same_line)) continue;  // In another kernel.
      const bool is_relevant = !cost.detail.empty() && (floor.is_waste || cost.waste_cause.empty());
      const std::string what =
          is_relevant ? cost.detail
                      : fmt::format("causes {} of the limiting work", share_in_words(weight_of(cost) / whole_us));
      all.push_back({fmt::format("{}; {}", what, cure), cost.place.file, cost.place.line, gain});
    }
    if (all.size() == before) all.push_back({cure, "", std::nullopt, gain});
  }
  std::ranges::stable_sort(all, std::greater{}, &Advice::speedup_at_most);
  return all;
}

}  // namespace warpsweep
