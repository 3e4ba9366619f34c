#include "explain/advice.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "explain/forecast.h"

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

constexpr double least_gain_to_tell = 1.05;
constexpr double most_gain_at_a_roof = 1.1;     // The ceiling itself was measured on the plainest of loops.
constexpr double least_share_of_a_habit = 0.6;  // Of the limiting work, for its cure to be the bound's.
constexpr double least_share_of_a_line = 0.2;   // Or the cure of a further line would hardly show.
constexpr std::size_t most_lines = 3;

// For the parts of which a kernel can ask no more.
const char* roof_in_words(CardPart part) {
  if (part == CardPart::dram) return "DRAM bandwidth";
  if (part == CardPart::tensor) return "tensor products";
  return part == CardPart::fp32 || part == CardPart::fp64 || part == CardPart::fp16 ? "arithmetic" : nullptr;
}

// The advice on one limit.
class Adviser {
 public:
  Adviser(const Floor& floor, const Evidence& evidence)
      : floor_(floor),
        evidence_(evidence),
        costs_(costs_behind(floor, evidence)),
        at_most_(speedup_at_most(floor, evidence, cure_for(floor.cause).lifts)) {
    for (const Cost& cost : costs_) whole_us_ += weight_of(cost);
  }

  std::vector<Advice> advise() const {
    const std::string cure = cure_for(floor_.cause).text;
    const auto expected = speedup_expected(floor_, at_most_);
    if (floor_.is_waste && is_mostly(Habit::neighbouring_fields))
      return by_line(
          "its threads each take neighbouring values, as from an array of structs, so keep each field in an "
          "array of its own, or load them as one vector",
          expected, Habit::neighbouring_fields);
    if (!floor_.is_waste && is_mostly(Habit::passing_through_double))
      return by_line(
          "it turns floats into doubles and back, so write constants as 0.5f and call sinf and the like, "
          "unless that precision is meant",
          std::nullopt, Habit::passing_through_double);
    if (const char* roof = floor_.is_waste ? nullptr : roof_in_words(floor_.part)) {
      const double headroom = speedup_at_the_ceiling(floor_, evidence_);
      if (headroom < most_gain_at_a_roof)
        return {{fmt::format("is at the device's roof for {}; to gain, {}", roof, cure), "", std::nullopt, at_most_}};
      if (floor_.part == CardPart::dram && is_mostly(Habit::narrow_access))
        return by_line("let each thread move 16 bytes at once, as a float4", headroom, Habit::narrow_access);
    }
    return by_line(cure, expected, Habit::none);
  }

 private:
  double weight_of(const Cost& cost) const { return floor_.is_waste ? cost.waste_us : cost.time_us; }

  bool is_mostly(Habit habit) const {
    double sum_us = 0;
    for (const Cost& cost : costs_) sum_us += cost.habit == habit ? weight_of(cost) : 0;
    return sum_us > least_share_of_a_habit * whole_us_;
  }

  // A line's detail is about its waste or its habit, where it has one.
  bool tells_of_the_limit(const Cost& cost, Habit habit) const {
    if (cost.habit == Habit::narrow_access) return habit == Habit::narrow_access;
    return !cost.detail.empty() && (floor_.is_waste || cost.waste_cause.empty());
  }

  // `habit` is the one that the cure is for, if any.
  std::vector<Advice> by_line(const std::string& cure, std::optional<double> expected, Habit habit) const {
    std::vector<Advice> all;
    for (const Cost& cost : costs_) {
      const auto is_same_line = [&](const Advice& advice) {  // In another kernel.
        return advice.file == cost.place.file && advice.line == cost.place.line;
      };
      if (cost.place.line == 0 || all.size() == most_lines || (habit != Habit::none && cost.habit != habit) ||
          (!all.empty() && weight_of(cost) < least_share_of_a_line * whole_us_) ||
          std::ranges::any_of(all, is_same_line))
        continue;
      const std::string what =
          tells_of_the_limit(cost, habit)
              ? cost.detail
              : fmt::format("causes {} of the limiting work", share_in_words(weight_of(cost) / whole_us_));
      all.push_back({fmt::format("{}; {}", what, cure), cost.place.file, cost.place.line, at_most_, expected});
    }
    if (!all.empty()) return all;
    const bool has_detail = !costs_.empty() && tells_of_the_limit(costs_.front(), habit);
    const bool could_have_a_line = !costs_.empty() && !costs_.front().place.kernel.empty();
    return {{fmt::format("{}; {}{}", has_detail ? costs_.front().detail : floor_.phrase, cure,
                         could_have_a_line ? " (if the kernel is yours, -lineinfo has its line named)" : ""),
             "", std::nullopt, at_most_, expected}};
  }

  const Floor& floor_;
  const Evidence& evidence_;
  std::vector<Cost> costs_;
  std::optional<double> at_most_;
  double whole_us_ = 0;
};

}  // namespace

std::vector<Advice> advice_for(const Finding& finding, const Evidence& evidence) {
  std::vector<Advice> all;
  for (const Floor& floor : finding.named)
    std::ranges::move(Adviser(floor, evidence).advise(), std::back_inserter(all));
  std::erase_if(all, [](const Advice& advice) {
    return advice.speedup_expected.value_or(least_gain_to_tell) < least_gain_to_tell;
  });
  std::ranges::stable_sort(all, std::greater{}, &Advice::speedup_expected);
  return all;
}

}  // namespace warpsweep
