#include "explain/finding.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "base/text.h"
#include "base/units.h"

namespace warpsweep {
namespace {

// The thresholds are fitted to the corpus in scripts/bench/causes/seen.

// Shares of the whole time that launching takes.
constexpr double sole_launch_share = 0.6;     // What is left is too short to blame on any part.
constexpr double notable_launch_share = 0.2;  // It is named beside another bound.

// Shares of the time after the launch that a part is busy.
constexpr double saturated_share = 0.7;  // Real kernels seldom get closer to a ceiling that a pure loop has set.
constexpr double saturated_dispatch_share =
    0.85;                           // Groups start at a fixed rate, which holds back fully or not at all.
constexpr double busy_share = 0.6;  // Enough to explain a kernel whose few warps also wait.
constexpr double notable_share = 0.5;
constexpr double disorderly_share = 0.35;    // Scattered requests and fetches never reach the rate of orderly ones.
constexpr double least_waiting_share = 0.2;  // Any kernel waits a little.
constexpr double accounted_share = 0.75;     // Waiting and work together leave little unexplained.

constexpr double contending_share = 0.75;  // Of the highest floor. Machine code may differ from PTX by as much.

// Shares of the card that is in use.
constexpr double idle_card_share = 0.72;   // A full card reaches more, even with its start and its end.
constexpr double few_units_share = 0.25;   // So few cannot saturate any part that all share.
constexpr double even_spread_share = 0.8;  // By the count of groups alone.
constexpr double straggling_share = 0.4;   // Of the threads that could be resident, while one long group runs on.

// What fewer resident groups do to the time.
constexpr double least_need_for_warps = 0.25;   // With less, some rate holds it back, whatever its warps wait for.
constexpr double notable_need_for_warps = 0.5;  // Enough where the counts show no busy part.
constexpr double sole_need_for_warps = 0.85;    // No part can be much over half busy, so no counts are needed.
constexpr double thrashing_slowdown = 0.7;      // Noise never makes it this much faster.

class Judge {
 public:
  explicit Judge(const Evidence& evidence)
      : evidence_(evidence),
        launch_us_(std::min(evidence.launch_us, evidence.time_us)),
        net_us_(evidence.time_us - launch_us_),
        floors_(floors_of(evidence)) {
    if (const auto waits = std::ranges::find(floors_, CardPart::waits, &Floor::part); waits != floors_.end()) {
      waits_ = *waits;
      floors_.erase(waits);
    }
  }

  Finding find() {
    const Floor launch{CardPart::launch, Cause::launch, launch_us_, false,
                       fmt::format("spends {} of its time on launching, which takes {} with empty kernels",
                                   format_percent(launch_us_ / evidence_.time_us), format_time(launch_us_))};
    if (launch_us_ < sole_launch_share * evidence_.time_us) name_the_saturated();
    if (launch_us_ < sole_launch_share * evidence_.time_us && finding_.named.empty() &&
        !evidence_.has_unpriced_products)
      name_what_holds_it_back();
    if (launch_us_ >= (finding_.named.empty() ? sole_launch_share : notable_launch_share) * evidence_.time_us)
      finding_.named.push_back(launch);
    const auto hangs_on_the_estimate = [&](const Floor& floor) {
      return floor.cause == Cause::spills ||
             (is_ordinary_pipe(floor.part) &&
              floor.floor_us >= contending_share * std::max(floors_.front().floor_us, notable_share * net_us_));
    };
    finding_.wants_machine_code = evidence_.basis == Basis::ptx && std::ranges::any_of(floors_, hangs_on_the_estimate);
    list_limits(launch);
    put_in_words();
    if (evidence_.has_unpriced_products)
      finding_.explanation += "; its tensor instructions have no measured ceiling, and are left out";
    return finding_;
  }

 private:
  void name(const Floor& floor) {
    if (finding_.named.size() < 3 && std::ranges::count(finding_.named, floor.cause, &Floor::cause) == 0)
      finding_.named.push_back(floor);
  }

  std::vector<Floor> by_claim(double least_share) const {
    std::vector<Floor> floors;
    std::ranges::copy_if(floors_, std::back_inserter(floors), [&](const Floor& floor) {
      return floor.floor_us >= (floor.part == CardPart::dispatch ? saturated_dispatch_share : least_share) * net_us_;
    });
    std::ranges::stable_sort(floors, std::greater{}, &Floor::claim);
    return floors;
  }

  void name_the_saturated() {
    const std::vector<Floor> saturated = by_claim(saturated_share);
    if (saturated.empty()) return;
    name(by_claim(notable_share).front());
    for (const Floor& floor : saturated) name(floor);
  }

  void name_what_holds_it_back() {
    const bool is_counted = evidence_.basis != Basis::stated;
    finding_.wants_timeline = is_counted && evidence_.groups > 0 && evidence_.timeline.busy_units_share == 0;
    const std::vector<Floor> notable = by_claim(notable_share);
    if (finding_.wants_timeline) return;
    if (const auto tail = idle_units()) return name(*tail);
    if (!notable.empty() && (notable.front().is_waste || notable.front().cause == Cause::atomics))
      return name(notable.front());
    if (evidence_.timeline.barrier_share >= notable_share) {
      return name({CardPart::barrier, Cause::barrier, evidence_.timeline.barrier_share * net_us_, false,
                   fmt::format("has warps that wait at barriers for {} of their time",
                               format_percent(evidence_.timeline.barrier_share))});
    }
    finding_.wants_thinning = !evidence_.thinning.was_tried;
    if (finding_.wants_thinning || floors_.empty()) return;
    if (!is_counted) return judge_uncounted();
    evidence_.thinning.fewer > 0 ? judge_by_thinning() : judge_by_chains();
  }

  double busy_lane_share() const {
    double issue_us = 0;
    double idle_us = 0;
    for (const Cost& cost : evidence_.costs) {
      issue_us += cost.part == CardPart::issue ? cost.time_us : 0;
      idle_us += cost.part == CardPart::issue ? cost.waste_us : 0;
    }
    return issue_us > 0 ? 1 - idle_us / issue_us : 1;
  }

  std::optional<Floor> idle_units() const {
    const Timeline& timeline = evidence_.timeline;
    const auto groups = static_cast<double>(evidence_.groups);
    const auto units = static_cast<double>(evidence_.units);
    if (evidence_.groups == 0) return std::nullopt;
    const double by_count = groups / (std::ceil(groups / units) * units);
    double share = timeline.busy_units_share;
    // Without stamps, only a busiest unit that is saturated shows it, or units that are plainly too few.
    if (share == 0 && !floors_.empty() && floors_.front().floor_us >= saturated_share * by_count * net_us_)
      share = by_count;
    if (share == 0 && by_count <= few_units_share) share = by_count;
    // Lanes that a small group lacks, or that leave early, are not the rest of the card.
    const double resident_share = timeline.resident_share / busy_lane_share();
    if (timeline.longest_group_share > notable_share && resident_share < straggling_share && groups > units)
      share = std::min(share, resident_share);
    if (share == 0 || share > idle_card_share) return std::nullopt;
    // The start and the end of a very short kernel leave the card idle whatever its groups do.
    if (by_count >= even_spread_share && groups >= units && net_us_ < 2 * launch_us_) return std::nullopt;
    std::string spread = "ends with a few groups that run on alone";
    if (by_count < even_spread_share)
      spread = fmt::format("spreads {} groups unevenly over {} units", evidence_.groups, evidence_.units);
    if (groups < units)
      spread = fmt::format("has {} for {} units", counted(evidence_.groups, "group"), evidence_.units);
    return Floor{CardPart::units, Cause::tail, net_us_, false,
                 fmt::format("{}, which leaves the card {} idle", spread, format_percent(1 - share))};
  }

  // By Little's law, a kernel that only waits takes twice as long with half the warps. This is 1 for such a kernel, and
  // 0 for one that does not mind.
  double need_for_warps() const {
    const auto [was_tried, resident, fewer, slowdown] = evidence_.thinning;
    return (slowdown - 1) / (static_cast<double>(resident) / static_cast<double>(fewer) - 1);
  }

  void name_latency_by_thinning(const char* further_evidence) {
    const auto [was_tried, resident, fewer, slowdown] = evidence_.thinning;
    const double share = std::min(slowdown * static_cast<double>(fewer) / static_cast<double>(resident), 1.0);
    name({CardPart::waits, Cause::latency, share * net_us_, false,
          fmt::format("is bound by latency: {}with {} a unit in place of {} it takes {:.1f}× as long", further_evidence,
                      counted(fewer, "group"), resident, slowdown)});
  }

  void judge_uncounted() {
    if (evidence_.thinning.fewer > 0 && need_for_warps() >= sole_need_for_warps) name_latency_by_thinning("");
  }

  // Its warps evict each other's lines. Counting keeps them in step, and so shows too few misses.
  void name_what_thrashes() {
    const std::vector<Floor> floors = by_claim(least_waiting_share);
    const auto scattered = std::ranges::find(floors, Cause::access_pattern, &Floor::cause);
    if (scattered == floors.end()) return;
    name(*scattered);
    finding_.named.back().phrase += ", and its warps evict each other's data from the caches";
  }

  void judge_by_thinning() {
    if (need_for_warps() >= notable_need_for_warps)
      return name_latency_by_thinning("no part of the card is near its ceiling, and ");
    if (evidence_.thinning.slowdown < thrashing_slowdown) return name_what_thrashes();
    // So some rate holds it back.
    const std::vector<Floor> floors = by_claim(disorderly_share);
    if (floors.empty() || (floors.front().floor_us < notable_share * net_us_ && !floors.front().is_waste &&
                           floors.front().part != CardPart::texture))
      return need_for_warps() >= least_need_for_warps ? judge_by_chains() : void();
    name(floors.front());
    finding_.named.back().phrase += ", and fewer resident warps do nearly as well";
  }

  // Where thinning is not possible, or shows only some need for warps. So few of them do little while they wait, and
  // the two times add up.
  void judge_by_chains() {
    const std::vector<Floor> busy = by_claim(busy_share);
    if (!busy.empty() && busy.front().floor_us > waits_.floor_us) return name(busy.front());
    const double work_us = floors_.front().floor_us;
    const bool adds_up =
        waits_.floor_us >= least_waiting_share * net_us_ && waits_.floor_us + work_us >= accounted_share * net_us_;
    // Loads from a large table take longer than is estimated, since their addresses must be translated.
    const bool only_waits = waits_.floor_us >= notable_share * net_us_ && work_us < least_waiting_share * net_us_;
    if (!adds_up && !only_waits) return judge_by_stalls();
    name({CardPart::waits, Cause::latency, waits_.floor_us, false,
          fmt::format("is bound by latency: no part of the card is near its ceiling, and its {:.0f} warps a unit are "
                      "too few to hide their chains of dependent instructions",
                      evidence_.resident_warps)});
  }

  void judge_by_stalls() {
    const double share = evidence_.readings.waiting_share;
    if (share < busy_share) return;
    name({CardPart::waits, Cause::latency, share * net_us_, false,
          fmt::format("is bound by latency: no part of the card is near its ceiling, and its warps wait for earlier "
                      "results for {} of their time",
                      format_percent(share))});
  }

  void list_limits(const Floor& launch) {
    std::vector<Floor>& limits = finding_.limits;
    limits = finding_.named;
    limits.insert(limits.end(), floors_.begin(), floors_.end());
    if (launch_us_ > 0) limits.push_back(launch);
    for (Floor& limit : limits) limit.floor_us = std::min(limit.floor_us, evidence_.time_us);
    std::ranges::stable_sort(limits, std::greater{}, &Floor::floor_us);
    std::set<Cause> causes;
    std::erase_if(limits, [&](const Floor& limit) { return !causes.insert(limit.cause).second; });
  }

  void put_in_words() {
    for (const Floor& floor : finding_.named)
      finding_.explanation += (finding_.explanation.empty() ? "" : "; it also ") + floor.phrase;
    if (!finding_.named.empty() || finding_.limits.empty()) return;
    std::vector<std::string> shares;
    for (const Floor& limit : std::span(finding_.limits).first(std::min<std::size_t>(finding_.limits.size(), 3)))
      shares.push_back(fmt::format("{} {}", name_of(limit.cause), format_percent(limit.floor_us / evidence_.time_us)));
    finding_.explanation = "is unexplained: of its time, the nearest limits account for " + listed(shares);
  }

  const Evidence& evidence_;
  double launch_us_;
  double net_us_;
  std::vector<Floor> floors_;
  Floor waits_;
  Finding finding_;
};

}  // namespace

Finding find_bound(const Evidence& evidence) { return Judge(evidence).find(); }

}  // namespace warpsweep
