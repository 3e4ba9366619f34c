#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "base/units.h"
#include "counting/caches.h"
#include "counting/requests.h"
#include "explain/counted_demands.h"
#include "sweep/row_facts.h"

namespace warpsweep {
namespace {

using Kind = counting::Site::Kind;

// An H100's latency of a load, and what each further level adds.
constexpr double l1_cycles = 35;
constexpr double more_l2_cycles = 245;
constexpr double more_dram_cycles = 400;

// The largest chips' caches come in two halves, and each keeps its own copy of what its units read.
double usable_l2_share(const DeviceInfo& device) {
  const int capability = nvidia_capability(device.architecture);
  return capability == 80 || capability / 10 == 9 || capability / 10 == 10 ? 0.6 : 1;
}

double fewest_sectors(const counting::RequestCost& cost) { return std::max(cost.useful_bytes / 32, 1.0); }

// An orderly request that merely starts within a sector needs one more, which is less than half as many again.
bool is_scattered(const counting::RequestCost& cost) { return cost.sectors >= 1.5 * std::ceil(fewest_sectors(cost)); }

const char* verb_of(const counting::Site& site) {
  if (site.kind == Kind::load) return "loads";
  return site.kind == Kind::store ? "stores" : "updates";
}

std::string scattering_in_words(const counting::Site& site, const counting::RequestCost& cost) {
  const std::uint64_t stride = cost.stride_bytes.value_or(0);
  return fmt::format("{} {:.0f} sectors a warp where {:.0f} would do{}", verb_of(site), cost.sectors,
                     std::ceil(fewest_sectors(cost)),
                     stride > site.bytes ? fmt::format(", with its threads {} bytes apart", stride) : "");
}

class MemoryDemands {
 public:
  explicit MemoryDemands(const CountedRow& counted)
      : counted_(counted),
        l2_bytes_(usable_l2_share(counted.device) * static_cast<double>(counted.device.cache_bytes)),
        traffic_(counting::replay_caches(counted.code.sites, counted.counts.header, counted.counts.log,
                                         {l1_bytes_of(counted), l2_bytes_})),
        load_cycles_(counted.code.operations.size()) {
    const std::vector<counting::RequestCost> costs =
        counting::request_costs(counted.code.sites, counted.counts.log, nvidia_capability(counted.device.architecture));
    partly_written_share_ = partly_written_share(costs);
    for (std::size_t i = 0; i < costs.size(); ++i) {
      const counting::Site& site = counted.code.sites[i];
      if (counted.warps_at(site.block) == 0) continue;
      if (costs[i].space == counting::Space::global) add_global(site, costs[i], traffic_.sites[i]);
      if (costs[i].space == counting::Space::shared) add_shared(site, costs[i]);
      if (costs[i].space == counting::Space::local) add_local(site, costs[i]);
      if (costs[i].space == counting::Space::constant) add_constant(site, costs[i]);
    }
    for (const CardPart part : {CardPart::l2, CardPart::dram}) forgive_what_neighbours_use(part);
    add_host_memory();
    std::ranges::move(waiting_demands(counted, load_cycles_), std::back_inserter(demands));
  }

  std::vector<Demand> demands;

 private:
  const counting::Operation& operation_of(const counting::Site& site) const {
    return counted_.code.operations[site.operation];
  }

  // The amounts are those of one request.
  void add(const counting::Site& site, Demand demand) {
    const double warps = counted_.warps_at(site.block);
    demand.amount *= warps;
    demand.waste = std::max(demand.waste * warps, 0.0);
    demand.place = operation_of(site).place;
    demands.push_back(std::move(demand));
  }

  double l1_miss_share(const counting::Site& site, const counting::RequestCost& cost,
                       const counting::Misses& misses) const {
    const counting::BlockCount& watched = counted_.counts.watched_blocks[site.block];
    if (site.skips_l1 || watched.warps == 0) return 1;
    // By lanes, since logging may split a warp.
    const double requests = static_cast<double>(watched.warps) * busy_lane_share(watched) /
                            busy_lane_share(counted_.counts.blocks[site.block]);
    return std::min(misses.l1_sectors / (requests * cost.sectors), 1.5);
  }

  // Of the sectors that are written back. Where the stores fill half of those bytes or less, few sectors are whole.
  double partly_written_share(const std::vector<counting::RequestCost>& costs) const {
    double stored_bytes = 0;
    double written_bytes = 1;
    for (std::size_t i = 0; i < costs.size(); ++i) {
      const counting::Site& site = counted_.code.sites[i];
      if (site.kind != Kind::store || costs[i].space != counting::Space::global) continue;
      stored_bytes += costs[i].useful_bytes * counted_.warps_at(site.block);
      written_bytes += traffic_.sites[i].dram_written_bytes;
    }
    return std::clamp(2 * (1 - stored_bytes / written_bytes), 0.0, 1.0);
  }

  // DRAM takes whole pairs of sectors, so it first reads one that is written in part.
  double write_factor(const counting::Site& site, const counting::RequestCost& cost) const {
    if (site.kind != Kind::store || !is_scattered(cost)) return 1;
    const bool writes_both_of_a_pair = cost.stride_bytes && *cost.stride_bytes <= 32;
    return 1 + partly_written_share_ * (writes_both_of_a_pair ? 1 : 3);
  }

  // Whether the same thread reaches a value close by, with the same register.
  bool has_neighbouring_field(const counting::Site& site) const {
    constexpr std::int64_t largest_struct_bytes = 64;
    return std::ranges::any_of(counted_.code.sites, [&](const counting::Site& other) {
      const std::int64_t distance = std::abs(static_cast<std::int64_t>(other.offset - site.offset));
      return operation_of(other).block == operation_of(site).block && other.base == site.base && distance > 0 &&
             distance < largest_struct_bytes;
    });
  }

  Habit habit_of(const counting::Site& site, const counting::RequestCost& cost) const {
    constexpr std::uint64_t longest_struct_stride = 128;  // Threads that lie further apart each have a row.
    constexpr double most_lanes = 24;
    if (site.kind == Kind::atomic || site.is_fragment) return Habit::none;
    if (is_scattered(cost) && !cost.stride_bytes) return Habit::irregular_addresses;
    if (is_scattered(cost))
      return cost.stride_bytes <= longest_struct_stride && has_neighbouring_field(site) ? Habit::neighbouring_fields
                                                                                        : Habit::none;
    return site.bytes <= 4 && cost.addresses >= most_lanes ? Habit::narrow_access : Habit::none;
  }

  void add_global(const counting::Site& site, const counting::RequestCost& cost, const counting::Misses& misses) {
    const double warps = counted_.warps_at(site.block);
    const Habit habit = habit_of(site, cost);
    const std::string pattern = is_scattered(cost) ? scattering_in_words(site, cost) : "";
    const std::string access = fmt::format("{} {} a thread", verb_of(site), counted(site.bytes, "byte"));
    const auto add_traffic = [&](CardPart part, Cause cause, const Ceiling& ceiling, double bytes) {
      const double needed = is_scattered(cost) ? 32 * fewest_sectors(cost) : bytes;
      add(site, {part, cause, ceiling, bytes, Cause::access_pattern, bytes - needed, {}, pattern, habit, access});
      unused_[part] += (bytes - needed) * warps;
    };
    add(site, {CardPart::l1,
               Cause::l1_bandwidth,
               pipe_ceiling("shared_pass"),
               cost.passes,
               Cause::access_pattern,
               cost.passes - cost.fewest_passes,
               {},
               pattern,
               habit});

    // What fits stays in the cache, of a warm run's reads and of any run's last writes.
    const bool stays = counted_.row.cache != Cache::cold &&
                       traffic_.footprint_bytes <= static_cast<double>(counted_.device.cache_bytes);
    const double evicted_share = std::max(1 - l2_bytes_ / std::max(traffic_.footprint_bytes, 1.0), 0.0);
    const double miss_share = l1_miss_share(site, cost, misses);
    // The L2 cache is asked only for what the L1 cache lacks.
    const double read_bytes = stays ? 0 : std::min(misses.dram_read_bytes / warps, 2 * 64 * miss_share * cost.sectors);
    add_traffic(CardPart::dram, Cause::bandwidth, {"dram", "gb_per_s"},
                stays ? 0 : read_bytes + evicted_share * write_factor(site, cost) * misses.dram_written_bytes / warps);

    if (site.kind == Kind::atomic) add_global_atomic(site, cost);
    if (site.kind == Kind::store && is_scattered(cost)) {
      add(site, {CardPart::l2_writes,
                 Cause::cache_bandwidth,
                 {"scattered-stores", "sector_ns"},
                 cost.lines,
                 Cause::access_pattern,
                 cost.lines - fewest_sectors(cost) / 4,
                 {},
                 pattern,
                 habit});
    } else if (site.kind == Kind::store) {
      add(site, {CardPart::l2_writes, Cause::cache_bandwidth, pipe_ceiling("l2_store"), cost.sectors / 4});
    }
    if (site.kind == Kind::store || !site.has_result) return;

    // A unit asks for at most one line in the time of two sectors.
    if (site.kind == Kind::load)
      add_traffic(CardPart::l2, Cause::cache_bandwidth, {"l2", "gb_per_s"},
                  32 * miss_share * std::max(cost.sectors, is_scattered(cost) ? 2 * cost.lines : 0));
    // A warp waits for its slowest sector.
    const auto any_sector = [&](double share) { return std::min(share * cost.lines, 1.0); };
    load_cycles_[site.operation] = l1_cycles + more_l2_cycles * any_sector(miss_share) +
                                   more_dram_cycles * any_sector(read_bytes / 32 / cost.sectors);
  }

  void add_global_atomic(const counting::Site& site, const counting::RequestCost& cost) {
    const bool is_float = site.is_on_floats;
    const Ceiling by_slice{"atomics", "atomic_ns", "place=global addresses=one"};
    const Ceiling in_turn = is_float ? pipe_ceiling("global_float_atomic") : by_slice;
    const std::string crowded = fmt::format("makes {} updates of one address, which take turns of {{each}}",
                                            format_count(cost.hottest_sector.turns * counted_.warps_at(site.block)));
    add(site, {CardPart::one_address, Cause::atomics, in_turn, cost.hottest_sector.turns, Cause::none, 0, {}, crowded});
    add(site, {CardPart::one_slice,
               Cause::atomics,
               by_slice,
               cost.hottest_slice.turns,
               Cause::none,
               0,
               {},
               "makes many threads update a few neighbouring addresses, and they take turns of {each}"});
    // The assembler merges a warp's additions where it can tell that they meet. The time then refutes the floors above.
    add(site, {CardPart::one_address_by_warp,
               Cause::atomics,
               in_turn,
               cost.hottest_sector.requests,
               Cause::none,
               0,
               {},
               crowded});
    add(site, {CardPart::atomic_units,
               Cause::atomics,
               {"atomics", "atomic_ns", "place=global addresses=different"},
               8 * cost.sector_turns,
               Cause::none,
               0,
               {},
               fmt::format("makes {:.0f} atomic updates of a sector for each warp", cost.sector_turns)});
  }

  void add_shared(const counting::Site& site, const counting::RequestCost& cost) {
    if (site.kind != Kind::atomic) {
      const std::string detail =
          fmt::format("takes {:.1f} passes over the banks where {:.0f} would do", cost.passes, cost.fewest_passes);
      return add(site, {CardPart::l1,
                        Cause::shared_bandwidth,
                        pipe_ceiling("shared_pass"),
                        cost.passes,
                        Cause::bank_conflicts,
                        cost.passes - cost.fewest_passes,
                        {},
                        cost.passes > 1.2 * cost.fewest_passes ? detail : ""});
    }
    // Floats have no atomics of their own there, so a loop compares and swaps until every lane has had its turn.
    const bool loops = site.is_on_floats;
    const double plain_turns = site.compares ? 2 : 1;
    add(site, {CardPart::l1,
               Cause::atomics,
               pipe_ceiling("shared_pass"),
               cost.passes * (loops ? cost.collisions + 2 : plain_turns),
               Cause::none,
               0,
               {},
               fmt::format("makes a warp's atomics in shared memory take {:.1f} turns", cost.passes)});
  }

  // The first pass of each is among the spills.
  void add_local(const counting::Site& site, const counting::RequestCost& cost) {
    add(site, {CardPart::l1, Cause::spills, pipe_ceiling("shared_pass"), cost.passes - cost.fewest_passes,
               Cause::spills, cost.passes - cost.fewest_passes});
    if (site.kind == Kind::store && cost.addresses >= 2)
      add(site, {CardPart::l2_writes,
                 Cause::spills,
                 {"scattered-stores", "sector_ns"},
                 cost.addresses,
                 Cause::spills,
                 cost.addresses,
                 {},
                 "stores to an array of the thread's own at an index that differs between lanes"});
    if (site.kind == Kind::load) load_cycles_[site.operation] = l1_cycles;
  }

  void add_constant(const counting::Site& site, const counting::RequestCost& cost) {
    if (site.has_fixed_address) return;  // It becomes an operand.
    add(site, {CardPart::constant,
               Cause::constant,
               pipe_ceiling("constant_address"),
               cost.addresses,
               Cause::constant,
               cost.addresses - 1,
               {},
               fmt::format("reads {:.0f} addresses of constant memory a warp, one after another", cost.addresses)});
  }

  // Where one load fetches a struct and the next ones use its other fields, nothing is wasted.
  void forgive_what_neighbours_use(CardPart part) {
    double blamed = 0;
    for (const Demand& demand : demands) blamed += demand.part == part ? demand.waste : 0;
    for (Demand& demand : demands) {
      if (demand.part == part && blamed > 0) demand.waste *= std::max(unused_[part], 0.0) / blamed;
    }
  }

  void add_host_memory() {
    for (const Buffer& buffer : counted_.plan.buffers) {
      const auto bytes = static_cast<double>(buffer.bytes());
      const auto copies = [&](const Step& step) { return std::holds_alternative<Transfer>(step); };
      if (buffer.space == Space::pinned && std::ranges::none_of(counted_.plan.steps, copies)) {
        const bool is_read = buffer.role != Role::output;
        demands.push_back({is_read ? CardPart::to_card : CardPart::to_host,
                           Cause::transfer,
                           {"host", "gb_per_s", is_read ? "kind=pinned to=card" : "kind=pinned to=host"},
                           std::min(bytes, is_read ? traffic_.first_read_bytes : traffic_.written_bytes)});
      }
      if (buffer.space == Space::texture && (counted_.row.cache == Cache::cold || bytes > l2_bytes_))
        demands.push_back({CardPart::dram, Cause::bandwidth, {"dram", "gb_per_s"}, bytes});
    }
  }

  const CountedRow& counted_;
  double l2_bytes_;
  counting::CacheTraffic traffic_;
  std::vector<double> load_cycles_;
  double partly_written_share_ = 0;
  std::map<CardPart, double> unused_;  // Bytes that scattered requests moved, less those that they asked for.
};

}  // namespace

double l1_bytes_of(const CountedRow& counted) {
  constexpr double least_bytes = 28 << 10;
  // OpenCL states only the 48 KiB that a group may use.
  const auto target = occupancy::find_target(counted.device.architecture);
  const auto shared_bytes =
      static_cast<double>(target ? target->architecture.shared.unit_bytes : counted.device.shared_bytes);
  const auto taken = static_cast<double>(counted.row.resources.shared_bytes.value_or(0) *
                                         counted.row.resources.groups_per_unit.value_or(1));
  return least_bytes + std::max(shared_bytes - taken, 0.0);
}

std::vector<Demand> memory_demands(const CountedRow& counted) { return MemoryDemands(counted).demands; }

}  // namespace warpsweep
