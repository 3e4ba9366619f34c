#include "explain/floors.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/enum_names.h"
#include "base/text.h"
#include "base/units.h"

namespace warpsweep {
namespace {

// A floor well above the measured time rests on a wrong premise, such as data that a nearer cache served.
constexpr double refuting_ratio = 1.4;
constexpr double rough_refuting_ratio = 2;   // For waits and for one slice's atomics, whose estimates are coarse.
constexpr double notable_waste_share = 0.4;  // Of a part's time. With less, a cure would leave it the limit.
constexpr double clear_lead = 1.15;          // Floors that lie closer together may be in either order.
constexpr double indirect_weight = 0.8;      // Of a part that is busy whenever another one is.

std::string load_in_words(CardPart part, const std::string& share) {
  static const std::map<CardPart, const char*> phrases{
      {CardPart::dram, "reaches {} of DRAM bandwidth"},
      {CardPart::l2, "reaches {} of the L2 cache's bandwidth"},
      {CardPart::l2_writes, "reaches {} of the rate at which the L2 cache takes stores in this pattern"},
      {CardPart::l1, "keeps the L1 cache and shared memory busy {} of the time"},
      {CardPart::to_card, "needs {} of its time for plain copies from the host"},
      {CardPart::to_host, "needs {} of its time for plain copies to the host"},
      {CardPart::issue, "fills {} of the slots for issuing instructions"},
      {CardPart::multiply, "keeps the integer multipliers busy {} of the time"},
      {CardPart::logic, "keeps the integer and logic units busy {} of the time"},
      {CardPart::special, "keeps the units for special functions and conversions busy {} of the time"},
      {CardPart::tensor, "reaches {} of the tensor cores' rate"},
      {CardPart::texture, "reaches {} of the texture units' best rate"},
      {CardPart::constant, "keeps the constant cache busy {} of the time"},
      {CardPart::barrier, "spends {} of its time passing barriers"},
      {CardPart::atomic_units, "reaches {} of the rate of global atomics"},
      {CardPart::one_address, "spends {} of its time on atomics that take turns at one address"},
      {CardPart::one_slice, "spends {} of its time on atomics that take turns at a few addresses"},
      {CardPart::one_address_by_warp, "spends {} of its time on atomics that take turns at one address"},
      {CardPart::waits, "has chains of dependent instructions that account for {} of its time"}};
  const auto found = phrases.find(part);
  return found != phrases.end() ? fmt::format(fmt::runtime(found->second), share)
                                : fmt::format("keeps the {} units busy {} of the time", name_of(part), share);
}

std::string waste_in_words(Cause cause, const std::string& detail) {
  static const std::map<Cause, const char*> phrases{
      {Cause::access_pattern, "has an uncoalesced access pattern"},
      {Cause::bank_conflicts, "has bank conflicts"},
      {Cause::divergence, "leaves many lanes of its warps idle"},
      {Cause::spills, "holds registers or arrays in local memory"},
      {Cause::constant, "reads constant memory at many addresses a warp"}};
  if (!phrases.contains(cause)) return "";
  return fmt::format("{}{}, and so ", phrases.at(cause), detail.empty() ? "" : " (it " + detail + ")");
}

Floor floor_of(CardPart part, const Evidence& evidence) {
  Floor floor{part};
  std::map<Cause, double> wasted_us;
  std::map<Cause, double> needed_us;
  for (const Cost& cost : evidence.costs) {
    if (cost.part != part) continue;
    floor.floor_us += cost.time_us;
    wasted_us[cost.waste_cause] += cost.waste_us;
    needed_us[cost.cause] += cost.time_us - cost.waste_us;
    if (part == CardPart::dispatch) floor.phrase = cost.detail;
  }
  const auto greatest = [](const auto& times) {
    return *std::ranges::max_element(times, {}, [](const auto& entry) { return entry.second; });
  };
  floor.is_waste = greatest(wasted_us).second >= notable_waste_share * floor.floor_us;
  floor.cause = greatest(floor.is_waste ? wasted_us : needed_us).first;
  if (!floor.phrase.empty()) return floor;
  const double share =
      std::min(floor.floor_us / evidence.time_us, 1.0) * (part == CardPart::dram ? evidence.dram_efficiency : 1);
  if (floor.is_waste) floor.phrase = waste_in_words(floor.cause, costs_behind(floor, evidence).front().detail);
  // How much of a scattered load the L2 cache serves depends on the order of the warps, which counting disturbs. So
  // that share is too rough to state, unless the hardware counted it.
  floor.phrase += floor.is_waste && part == CardPart::dram && !evidence.readings.has_dram_bytes
                      ? "spends much of DRAM's bandwidth on bytes that it does not need"
                      : load_in_words(part, share_in_words(share));
  return floor;
}

std::vector<Floor> floors_of_parts(const Evidence& evidence) {
  std::vector<Floor> floors;
  for (const Cost& cost : evidence.costs) {
    if (std::ranges::count(floors, cost.part, &Floor::part) == 0) floors.push_back(floor_of(cost.part, evidence));
  }
  const auto is_rough = [](const Floor& floor) {
    return floor.part == CardPart::waits || floor.part == CardPart::one_slice;
  };
  std::erase_if(floors, [&](const Floor& floor) {
    return floor.floor_us <= 0 ||
           floor.floor_us > (is_rough(floor) ? rough_refuting_ratio : refuting_ratio) * evidence.time_us;
  });
  std::ranges::stable_sort(floors, std::greater{}, &Floor::floor_us);
  return floors;
}

// Kernels take turns, so the times of their busiest parts add up. The sum goes by the name of its greatest cause.
Floor floor_of_turns(const Evidence& evidence, const std::vector<Floor>& unrefuted) {
  std::map<std::string, std::vector<Cost>> by_kernel;
  for (const Cost& cost : evidence.costs) {
    if (!cost.place.kernel.empty() && cost.part != CardPart::waits &&
        std::ranges::count(unrefuted, cost.part, &Floor::part) > 0)
      by_kernel[cost.place.kernel].push_back(cost);
  }
  if (by_kernel.size() < 2) return {};
  std::vector<Floor> turns;
  std::map<Cause, double> by_cause_us;
  for (const auto& [kernel, costs] : by_kernel) {
    const std::vector<Floor> floors = floors_of_parts({.time_us = evidence.time_us, .costs = costs});
    if (floors.empty()) continue;
    Floor& turn = turns.emplace_back(*std::ranges::max_element(floors, {}, &Floor::claim));
    turn.phrase =
        fmt::format("{} for {} in {}", share_in_words(turn.floor_us / evidence.time_us), name_of(turn.cause), kernel);
    by_cause_us[turn.cause] += turn.floor_us;
  }
  if (turns.empty()) return {};
  Floor sum = *std::ranges::max_element(
      turns, {}, [&](const Floor& turn) { return std::pair(by_cause_us[turn.cause], turn.floor_us); });
  sum.floor_us = 0;
  std::ranges::stable_sort(turns, std::greater{}, &Floor::floor_us);
  std::vector<std::string> phrases;
  for (const Floor& turn : turns) {
    sum.floor_us += turn.floor_us;
    if (phrases.size() < 4) phrases.push_back(turn.phrase);
  }
  sum.phrase = "runs kernels that meet different limits: of its time, it needs " + listed(phrases);
  return sum;
}

}  // namespace

// Issue slots are to blame only where no one kind of work fills them, and the L2 cache's stores only where DRAM,
// which they feed, is not as busy. A waste comes before what is needed.
double Floor::claim() const {
  if (is_waste || part == CardPart::dispatch) return clear_lead * floor_us;
  return (cause == Cause::issue || part == CardPart::l2_writes ? indirect_weight : 1) * floor_us;
}

std::vector<Cost> Overstatement::discounted(std::vector<Cost> stated, double time_us) {
  for (Cost& cost : stated) {
    double& factor = factors_[cost.part];
    factor = std::max({factor, cost.time_us / time_us, 1.0});
    cost.time_us /= factor;
  }
  std::erase_if(stated, [&](const Cost& cost) { return factors_[cost.part] > refuting_ratio; });
  return stated;
}

// No count is exact enough to claim the last per cent.
std::string share_in_words(double share) { return share >= 0.985 ? "about all" : format_percent(share); }

std::vector<Floor> floors_of(const Evidence& evidence) {
  std::vector<Floor> floors = floors_of_parts(evidence);
  const Floor turns = floor_of_turns(evidence, floors);
  const auto is_well_below = [&](const Floor& floor) {
    return floor.part == CardPart::waits || clear_lead * floor.floor_us < turns.floor_us;
  };
  if (turns.floor_us > 0 && turns.floor_us <= refuting_ratio * evidence.time_us &&
      std::ranges::all_of(floors, is_well_below))
    floors.insert(std::ranges::upper_bound(floors, turns.floor_us, std::greater{}, &Floor::floor_us), turns);
  return floors;
}

std::vector<Cost> costs_behind(const Floor& floor, const Evidence& evidence) {
  std::vector<Cost> costs;
  std::ranges::copy_if(evidence.costs, std::back_inserter(costs), [&](const Cost& cost) {
    return cost.part == floor.part && (floor.is_waste ? cost.waste_cause : cost.cause) == floor.cause;
  });
  std::ranges::stable_sort(costs, std::greater{}, floor.is_waste ? &Cost::waste_us : &Cost::time_us);
  return costs;
}

}  // namespace warpsweep
