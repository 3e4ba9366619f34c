#include "counting/requests.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>
#include <tuple>

namespace warpsweep::counting {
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
void add_passes(RequestCost& cost, const Site& site, Lanes lanes, int capability) {
  const unsigned bytes = std::clamp(site.bytes, 4U, 16U);
  unsigned phase_lanes = 128 / bytes;
  if (phase_lanes < 32 && site.kind == Site::Kind::load && (reads_in_pairs(lanes, 1) || reads_in_pairs(lanes, 2)))
    phase_lanes *= 2;
  // From sm_80 on, the hardware counts the lanes that add one to an address. Other atomics take their turns.
  const bool is_increment = capability >= 80 && site.adds_one;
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

// How the atomics of a site's requests meet in the pieces of memory of one size.
class Crowding {
 public:
  explicit Crowding(std::uint64_t piece_bytes) : piece_bytes_(piece_bytes) {}

  void add(const std::map<std::uint64_t, double>& turns_by_sector) {
    std::set<std::uint64_t> reached;
    for (const auto& [sector, turns] : turns_by_sector) {
      const std::uint64_t piece = sector * 32 / piece_bytes_;
      pieces_[piece].turns += turns;
      pieces_[piece].requests += reached.insert(piece).second ? 1 : 0;
    }
  }

  // A piece that only a few samples share may be chance.
  HottestPiece hottest(double samples) const {
    HottestPiece hottest;
    for (const auto& [piece, use] : pieces_) {
      if (use.requests >= std::min(samples, 4.0) && use.turns / samples > hottest.turns)
        hottest = {use.turns / samples, use.requests / samples};
    }
    return hottest;
  }

 private:
  std::uint64_t piece_bytes_;
  std::map<std::uint64_t, HottestPiece> pieces_;
};

// A sector takes one update of each of its addresses at a time.
std::map<std::uint64_t, double> turns_by_sector(Lanes lanes) {
  std::map<std::uint64_t, double> by_address;
  std::map<std::uint64_t, double> by_sector;
  for (const Record& lane : lanes)
    by_sector[lane.address / 32] = std::max(by_sector[lane.address / 32], ++by_address[lane.address]);
  return by_sector;
}

// The usual distance from a lane's address to the next one's. None where they follow no pattern, as when they come
// from data.
std::optional<std::uint64_t> stride_of(Lanes lanes) {
  constexpr std::size_t most_distances = 4;  // A warp may span several rows of its group.
  std::map<std::uint64_t, int> counts;
  for (std::size_t i = 1; i < lanes.size(); ++i) {
    const auto [low, high] = std::minmax(lanes[i - 1].address, lanes[i].address);
    if (high > low) ++counts[high - low];
  }
  if (counts.size() > most_distances) return std::nullopt;
  return counts.empty() ? 0 : std::ranges::max_element(counts, {}, [](const auto& each) { return each.second; })->first;
}

RequestCost cost_of(const Site& site, Lanes records, int capability) {
  RequestCost cost{.space = site.space};
  if (site.space == Space::generic) {
    const Record& typical = records[records.size() / 2];
    cost.space = typical.is_local != 0 ? Space::local : Space::global;
    if (typical.is_shared != 0) cost.space = Space::shared;
  }
  Crowding in_sectors(32);
  Crowding in_slices(256);
  std::map<std::uint64_t, double> strides;
  while (!records.empty()) {
    Lanes lanes(records.begin(), std::ranges::find_if(records, [&](const Record& lane) {
                  return lane.request != records.front().request;
                }));
    records = records.subspan(lanes.size());
    if (site.merges_lanes && lanes.front().address == lanes.back().address) lanes = lanes.first(1);
    ++cost.samples;
    cost.addresses += count_of_units(lanes, 1);
    cost.sectors += count_of_units(lanes, 32) * std::max(site.bytes / 32, 1U);
    cost.lines += count_of_units(lanes, 128);
    add_passes(cost, site, lanes, capability);
    if (const auto stride = stride_of(lanes)) ++strides[*stride];
    if (site.kind != Site::Kind::atomic) continue;
    const auto turns = turns_by_sector(lanes);
    in_sectors.add(turns);
    in_slices.add(turns);
    cost.collisions += std::ranges::max(turns | std::views::values);
    for (const auto& [sector, own_turns] : turns) cost.sector_turns += own_turns;
  }
  for (const auto& [stride, samples] : strides) {
    if (samples > cost.samples / 2) cost.stride_bytes = stride;
  }
  cost.hottest_sector = in_sectors.hottest(cost.samples);
  cost.hottest_slice = in_slices.hottest(cost.samples);
  for (double* sum : {&cost.addresses, &cost.sectors, &cost.lines, &cost.passes, &cost.fewest_passes, &cost.collisions,
                      &cost.sector_turns})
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

// The assembler makes one wide access of neighbouring ones to shared memory, where they are aligned. This widens the
// first, and leaves the others no bytes.
std::vector<Site> merged(std::vector<Site> sites, const std::vector<std::vector<Record>>& records) {
  using Key = std::tuple<std::size_t, Site::Kind, std::string_view, unsigned, std::uint64_t>;
  const auto key_of = [](const Site& site, unsigned beyond) {
    return Key{site.block, site.kind, site.base, site.bytes, site.offset + beyond};
  };
  std::multimap<Key, std::size_t> loose;
  for (std::size_t i = 0; i < sites.size(); ++i) {
    const Site& site = sites[i];
    if (site.may_merge && !records[i].empty()) loose.emplace(key_of(site, 0), i);
  }
  for (const unsigned width : {16U, 8U, 4U}) {
    for (auto first = loose.begin(); first != loose.end();) {
      Site& site = sites[first->second];
      std::vector<decltype(first)> others;
      for (unsigned beyond = site.bytes; beyond < width; beyond += site.bytes)
        others.push_back(loose.find(key_of(site, beyond)));
      const auto is_aligned = [&](const Record& record) { return record.address % width == 0; };
      if (others.empty() || std::ranges::count(others, loose.end()) > 0 ||
          !std::ranges::all_of(records[first->second], is_aligned)) {
        ++first;
        continue;
      }
      for (const auto other : others) {
        sites[other->second].bytes = 0;
        loose.erase(other);
      }
      site.bytes = width;
      first = loose.erase(first);
    }
  }
  return sites;
}

}  // namespace

std::vector<RequestCost> request_costs(const std::vector<Site>& sites, std::span<const Record> log, int capability) {
  std::vector<std::vector<Record>> by_site(sites.size());
  for (const Record& record : log) {
    if (record.is_sampled != 0 && record.site < sites.size()) by_site[record.site].push_back(record);
  }
  for (std::size_t i = 0; i < sites.size(); ++i) {
    const auto& leader = sites[i].follows;
    if (leader) by_site[i] = by_site[*leader];
    for (Record& record : by_site[i]) record.address += leader ? sites[i].offset - sites[*leader].offset : 0;
  }
  for (std::size_t i = 0; i < sites.size(); ++i)
    std::erase_if(by_site[i], [&](const Record& record) { return record.lane >= sites[i].lanes; });
  const std::vector<Site> made = merged(sites, by_site);
  std::vector<RequestCost> costs;
  for (std::size_t i = 0; i < sites.size(); ++i) {
    std::ranges::sort(by_site[i], {},
                      [](const Record& record) { return std::uint64_t{record.request} << 5U | record.lane; });
    if (made[i].bytes == 0) {
      costs.push_back({.space = Space::shared});
    } else {
      costs.push_back(by_site[i].empty() ? ideal_cost(made[i]) : cost_of(made[i], by_site[i], capability));
    }
  }
  return costs;
}

}  // namespace warpsweep::counting
