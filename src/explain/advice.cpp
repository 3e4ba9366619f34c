#include "explain/advice.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/units.h"
#include "explain/cures.h"
#include "explain/forecast.h"

namespace warpsweep {
namespace {

constexpr double least_gain_to_tell = 1.05;
constexpr double most_gain_at_a_roof = 1.1;     // The ceiling itself was measured on the plainest of loops.
constexpr double least_share_of_a_habit = 0.6;  // Of the limiting work, for its cure to be the bound's.
constexpr double least_share_of_a_line = 0.2;   // Or the cure of a further line would hardly show.
constexpr double least_streaming_share = 0.25;  // Of the time in DRAM, for a kernel's waiting to be for its stream.
constexpr double most_gain_of_widening = 4;     // From 4 bytes in flight to 16.
constexpr double least_chain_share = 0.8;       // Of the time. The same threads then take as long on any units.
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
    if (floor_.is_waste && is_mostly(Habit::neighbouring_fields)) return on(Habit::neighbouring_fields, forecast());
    // Nothing tells how far these can be cured.
    if (floor_.is_waste && is_mostly(Habit::irregular_addresses)) return on(Habit::irregular_addresses, std::nullopt);
    if (is_mostly(Habit::chasing_pointers)) return on(Habit::chasing_pointers, std::nullopt);
    if (!floor_.is_waste && is_mostly(Habit::passing_through_double))
      return on(Habit::passing_through_double, std::nullopt);
    if (auto widening = on_a_narrow_stream(); !widening.empty()) return widening;
    const std::string cure = usual_cure();
    if (const char* roof = floor_.is_waste ? nullptr : roof_in_words(floor_.part)) {
      const double headroom = speedup_at_the_ceiling(floor_, evidence_);
      if (headroom < most_gain_at_a_roof)
        return {{fmt::format("is at the device's roof for {}; to gain, {}", roof, cure), "", std::nullopt, at_most_}};
      if (floor_.part == CardPart::dram && is_mostly(Habit::narrow_access)) return on(Habit::narrow_access, headroom);
    }
    // Nor does anything tell how much needed work can be saved, or how well it splits.
    const bool is_avoidable = floor_.is_waste || floor_.cause == Cause::atomics || floor_.cause == Cause::dispatch;
    return by_line(cure, is_avoidable ? forecast() : std::nullopt, Habit::none);
  }

 private:
  std::optional<double> forecast() const {
    return at_most_ ? std::optional(speedup_expected(floor_.cause, *at_most_, evidence_)) : std::nullopt;
  }

  // Of no time where the kernel does not use that part.
  Floor floor_of(CardPart part) const {
    const std::vector<Floor> floors = floors_of(evidence_);
    const auto found = std::ranges::find(floors, part, &Floor::part);
    return found == floors.end() ? Floor{part} : *found;
  }

  std::string usual_cure() const {
    if (floor_.part == CardPart::l2_writes && !floor_.is_waste)
      return "store less: use narrower types, or fuse it with the kernel that reads its output";
    if (floor_.cause != Cause::tail || evidence_.groups >= evidence_.units) return cure_for(floor_.cause).text;
    if (floor_of(CardPart::waits).floor_us >= least_chain_share * evidence_.time_us)
      return "each thread waits for its own results, so smaller groups would not help: share each thread's loop among "
             "more threads";
    return fmt::format(
        "split the work among {} groups or more: make the groups smaller, or share each thread's loop among more "
        "threads",
        evidence_.units);
  }

  std::vector<Advice> on(Habit habit, std::optional<double> expected) const {
    return by_line(cure_for(habit), expected, habit);
  }

  // A kernel that streams through DRAM and waits has too few bytes in flight.
  std::vector<Advice> on_a_narrow_stream() const {
    if (floor_.cause != Cause::latency) return {};
    const Floor dram = floor_of(CardPart::dram);
    if (dram.is_waste || dram.floor_us < least_streaming_share * evidence_.time_us) return {};
    Adviser stream(dram, evidence_);
    stream.at_most_ = at_most_;
    if (!stream.is_mostly(Habit::narrow_access)) return {};
    return stream.on(Habit::narrow_access, std::min({forecast().value_or(1), speedup_at_the_ceiling(dram, evidence_),
                                                     most_gain_of_widening}));
  }

  double weight_of(const Cost& cost) const { return floor_.is_waste ? cost.waste_us : cost.time_us; }

  bool is_mostly(Habit habit) const {
    double sum_us = 0;
    for (const Cost& cost : costs_) sum_us += cost.habit == habit ? weight_of(cost) : 0;
    return sum_us > least_share_of_a_habit * whole_us_;
  }

  // Empty where nothing is known of it that bears on this limit.
  std::string fault_of(const Cost& cost, Habit habit) const {
    if (habit == Habit::narrow_access) return cost.access;
    return floor_.is_waste || cost.waste_cause == Cause::none ? cost.detail : "";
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
      std::string what = fault_of(cost, habit);
      if (what.empty())
        what = fmt::format("causes {} of the limiting work", format_percent(weight_of(cost) / whole_us_));
      all.push_back({fmt::format("{}; {}", what, cure), cost.place.file, cost.place.line, at_most_, expected});
    }
    if (!all.empty()) return all;
    const auto worst =
        std::ranges::find_if(costs_, [&](const Cost& cost) { return habit == Habit::none || cost.habit == habit; });
    const std::string fault = worst == costs_.end() ? "" : fault_of(*worst, habit);
    const bool could_have_a_line = worst != costs_.end() && !worst->place.kernel.empty();
    return {{fmt::format("{}; {}{}", fault.empty() ? floor_.phrase : fault, cure,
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
