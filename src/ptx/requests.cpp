#include "ptx/requests.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace warpsweep::ptx {
namespace {

using Lanes = std::span<const Record>;  // Of one request, in their order.

std::vector<std::uint64_t> sorted_units(Lanes lanes, std::uint64_t unit_bytes) {
  std::vector<std::uint64_t> units;
  for (const Record& lane : lanes) units.push_back(lane.address / unit_bytes);
  std::ranges::sort(units);
  return units;
}

std::vector<std::uint64_t> distinct_units(Lanes lanes, std::uint64_t unit_bytes) {
  std::vector<std::uint64_t> units = sorted_units(lanes, unit_bytes);
  units.erase(std::ranges::unique(units).begin(), units.end());
  return units;
}

double count_of_units(Lanes lanes, std::uint64_t unit_bytes) {
  return static_cast<double>(distinct_units(lanes, unit_bytes).size());
}

// Wide accesses are aligned, so their first words tell all.
double worst_bank(const std::vector<std::uint64_t>& words) {
  std::array<double, 32> depths{};
  for (const std::uint64_t word : words) ++depths.at(word % depths.size());
  return std::ranges::max(depths);
}

bool reads_in_pairs(Lanes lanes, unsigned distance) {
  std::array<const Record*, 32> by_lane{};
  for (const Record& lane : lanes) by_lane.at(lane.lane) = &lane;
  return std::ranges::all_of(lanes, [&](const Record& lane) {
    const Record* partner = by_lane.at(lane.lane ^ distance);
    return partner == nullptr || partner->address == lane.address;
  });
}

// Wide accesses go by half or quarter warps, or by twice that where neighbouring lanes read the same address.
void add_passes(RequestCost& cost, const Site& site, Lanes lanes) {
  const unsigned bytes = std::clamp(site.bytes, 4U, 16U);
  unsigned phase_lanes = 128 / bytes;
  if (phase_lanes < 32 && site.kind == Site::Kind::load && (reads_in_pairs(lanes, 1) || reads_in_pairs(lanes, 2)))
    phase_lanes *= 2;
  // The hardware counts the lanes that add one to an address. Other atomics take their turns.
  const bool is_increment = site.instruction->has("add") && site.instruction->operands.back().front() == "1";
  const bool takes_turns = site.kind == Site::Kind::atomic && cost.space == Space::shared && !is_increment;
  const double repeats = std::max(site.bytes / 16.0, 1.0);
  while (!lanes.empty()) {
    const auto is_in_phase = [&](const Record& lane) {
      return lane.lane / phase_lanes == lanes.front().lane / phase_lanes;
    };
    const Lanes phase(lanes.begin(), std::ranges::find_if_not(lanes, is_in_phase));
    constexpr double tags_per_pass = 4;
    double passes = worst_bank(takes_turns ? sorted_units(phase, 4) : distinct_units(phase, 4));
    if (cost.space == Space::global) passes = std::max(passes, std::ceil(count_of_units(phase, 128) / tags_per_pass));
    // Each word of local memory has a line of its own, with a bank for each lane.
    if (cost.space == Space::local) passes = std::ceil(count_of_units(phase, 4) / tags_per_pass);
    cost.passes += passes * repeats;
    cost.fewest_passes += repeats;
    lanes = lanes.subspan(phase.size());
  }
}

struct SectorUse {
  double requests = 0;
  double turns = 0;
};

void add_collisions(RequestCost& cost, Lanes lanes, std::map<std::uint64_t, SectorUse>& uses) {
  std::map<std::uint64_t, double> by_address;
  std::map<std::uint64_t, double> by_sector;
  double most = 0;
  for (const Record& lane : lanes) {
    double& turns = by_sector[lane.address / 32];
    turns = std::max(turns, ++by_address[lane.address]);
    most = std::max(most, turns);
  }
  cost.collisions += most;
  for (const auto& [sector, turns] : by_sector) {
    cost.sector_turns += turns;
    ++uses[sector].requests;
    uses[sector].turns += turns;
  }
}

RequestCost cost_of(const Site& site, Lanes records) {
  RequestCost cost{.space = site.space};
  if (site.space == Space::generic) {
    const Record& typical = records[records.size() / 2];
    cost.space = typical.is_shared != 0 ? Space::shared : typical.is_local != 0 ? Space::local : Space::global;
  }
  std::map<std::uint64_t, SectorUse> uses;
  while (!records.empty()) {
    const Lanes lanes(records.begin(), std::ranges::find_if(records, [&](const Record& lane) {
                        return lane.request != records.front().request;
                      }));
    records = records.subspan(lanes.size());
    ++cost.samples;
    cost.addresses += count_of_units(lanes, 1);
    cost.sectors += count_of_units(lanes, 32) * std::max(site.bytes / 32, 1U);
    cost.lines += count_of_units(lanes, 128);
    add_passes(cost, site, lanes);
    if (site.kind == Site::Kind::atomic) add_collisions(cost, lanes, uses);
  }
  // A sector that only a few samples share may be chance.
  for (const auto& [sector, use] : uses) {
    if (use.requests < std::min(cost.samples, 4.0) || use.turns <= cost.hottest_turns) continue;
    cost.hottest_turns = use.turns;
    cost.hottest_requests = use.requests;
  }
  for (double* sum : {&cost.addresses, &cost.sectors, &cost.lines, &cost.passes, &cost.fewest_passes, &cost.collisions,
                      &cost.sector_turns, &cost.hottest_turns, &cost.hottest_requests})
    *sum /= cost.samples;
  cost.useful_bytes = cost.addresses * site.bytes;
  return cost;
}

// For a site that is too rare to be sampled.
RequestCost ideal_cost(const Site& site) {
  const double lines = std::max(site.bytes / 4.0, 1.0);
  return {0,
          site.space == Space::generic ? Space::global : site.space,
          32.0 * site.bytes,
          1,
          static_cast<double>(site.bytes),
          lines,
          lines,
          lines,
          1,
          1};
}

}  // namespace

std::vector<RequestCost> request_costs(const std::vector<Site>& sites, std::span<const Record> log) {
  std::vector<std::vector<Record>> by_site(sites.size());
  for (const Record& record : log) {
    if (record.is_sampled != 0 && record.site < sites.size() && record.lane < sites[record.site].lanes)
      by_site[record.site].push_back(record);
  }
  std::vector<RequestCost> costs;
  for (std::size_t i = 0; i < sites.size(); ++i) {
    std::ranges::sort(by_site[i], {},
                      [](const Record& record) { return std::uint64_t{record.request} << 5U | record.lane; });
    costs.push_back(by_site[i].empty() ? ideal_cost(sites[i]) : cost_of(sites[i], by_site[i]));
  }
  return costs;
}

}  // namespace warpsweep::ptx
