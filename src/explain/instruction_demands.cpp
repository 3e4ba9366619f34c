#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/enum_names.h"
#include "explain/counted_demands.h"

namespace warpsweep {
namespace {

using counting::Pipe;

struct PipeName {
  Pipe pipe;
  CardPart part;
  Cause cause;
};

constexpr std::array<PipeName, 7> pipe_names{{{Pipe::issue, CardPart::issue, Cause::issue},
                                              {Pipe::fp32, CardPart::fp32, Cause::compute},
                                              {Pipe::fp64, CardPart::fp64, Cause::compute},
                                              {Pipe::fp16, CardPart::fp16, Cause::compute},
                                              {Pipe::multiply, CardPart::multiply, Cause::integer},
                                              {Pipe::logic, CardPart::logic, Cause::integer},
                                              {Pipe::special, CardPart::special, Cause::special_functions}}};

void add_other_units(std::vector<Demand>& demands, const counting::Operation& operation, double warps) {
  const auto add = [&](CardPart part, Cause cause, const Ceiling& ceiling, double each) {
    demands.push_back({part, cause, ceiling, each * warps, Cause::none, 0, operation.place});
  };
  if (const auto& product = operation.product) {
    // Four warps share a wgmma, which is faster than the instructions that were measured: in 16 bits they reach 59%
    // of the 4096 operations a clock that Hopper's unit has, and in other types at least half.
    const double gain = product->type.find("f16") != std::string::npos ? 1 / 0.59 : 2;
    const double sharing = (product->is_sparse ? 2 : 1) * (product->is_of_four_warps ? 4 * gain : 1);
    add(CardPart::tensor, Cause::tensor, {"tensor", "gflop_per_s", "type=" + product->type}, product->flops / sharing);
  }
  if (operation.role == counting::Operation::Role::texture_fetch)
    add(CardPart::texture, Cause::texture, {"texture", "each_ns"}, 1);
  if (operation.role == counting::Operation::Role::barrier)
    add(CardPart::barrier, Cause::barrier, {"barrier", "arrival_ns"}, 1);
}

std::string spills_in_words(const Row& row) {
  const std::int64_t stack_bytes = row.resources.stack_bytes.value_or(0);
  if (!row.resources.spill_bytes)
    return fmt::format("moves an array of the thread's own, or spilled registers, through {} bytes of memory",
                       stack_bytes);
  return *row.resources.spill_bytes > 0
             ? fmt::format("moves spilled registers through memory; the kernel spills {} bytes",
                           *row.resources.spill_bytes)
             : fmt::format("uses an array of the thread's own, and its {} bytes lie in memory", stack_bytes);
}

// Local memory lies in the L1 cache as far as it fits, and its stores go on to the L2 cache.
void add_spills(std::vector<Demand>& demands, const CountedRow& counted, const counting::Place& place, double words,
                double stored_words) {
  const double unit_bytes =
      static_cast<double>(counted.row.resources.stack_bytes.value_or(0)) * 32 * counted.resident_warps;
  const auto missed_share = [](double room, double bytes) { return std::max(1 - room / std::max(bytes, 1.0), 0.0); };
  const double l1_misses = missed_share(l1_bytes_of(counted), unit_bytes);
  const double l2_misses = missed_share(static_cast<double>(counted.device.cache_bytes),
                                        unit_bytes * static_cast<double>(counted.device.units));
  const std::string detail = spills_in_words(counted.row);
  const auto add = [&](CardPart part, const Ceiling& ceiling, double amount) {
    demands.push_back({part, Cause::spills, ceiling, amount, Cause::spills, amount, place, detail});
  };
  add(CardPart::l1, pipe_ceiling("shared_pass"), words);
  add(CardPart::l2, {"l2", "gb_per_s"}, 128 * (words - stored_words) * l1_misses);
  add(CardPart::l2_writes, pipe_ceiling("l2_store"), stored_words);
  add(CardPart::dram, {"dram", "gb_per_s"}, 128 * words * l2_misses);
}

// The PTX shows local arrays, and no spills. Those are taken to lie where most of the instructions run.
void estimate_spills(std::vector<Demand>& demands, const CountedRow& counted) {
  const std::vector<counting::Operation>& operations = counted.code.operations;
  for (const counting::Site& site : counted.code.sites) {
    const double words = counted.warps_at(site.block) * std::max(site.bytes / 4, 1U);
    if (site.space == counting::Space::local)
      add_spills(demands, counted, operations[site.operation].place, words,
                 site.kind == counting::Site::Kind::store ? words : 0);
  }
  std::vector<double> work(counted.counts.blocks.size());
  for (const counting::Operation& operation : operations) work[operation.block] += counted.warps_at(operation.block);
  const auto busiest =
      std::ranges::find(operations, std::ranges::max_element(work) - work.begin(), &counting::Operation::block);
  const double words =
      static_cast<double>(counted.row.resources.spill_bytes.value_or(0)) / 4 * counted.warps_at(busiest->block);
  add_spills(demands, counted, busiest->place, words, words / 2);
}

// Those that widen a float and narrow a double.
std::set<counting::Place> lines_through_double(const CountedRow& counted) {
  std::set<counting::Place> widening;
  std::set<counting::Place> narrowing;
  for (const counting::Operation& each : counted.code.operations) {
    if (each.role == counting::Operation::Role::widens_a_float && counted.warps_at(each.block) > 0)
      widening.insert(each.place);
    if (each.role == counting::Operation::Role::narrows_a_double && counted.warps_at(each.block) > 0)
      narrowing.insert(each.place);
  }
  std::erase_if(widening, [&](const counting::Place& place) { return !narrowing.contains(place); });
  return widening;
}

}  // namespace

bool has_unpriced_products(const CountedRow& counted) {
  return std::ranges::any_of(counted.code.operations, [&](const counting::Operation& operation) {
    return operation.role == counting::Operation::Role::unpriced_product && counted.warps_at(operation.block) > 0;
  });
}

std::vector<Demand> instruction_demands(const CountedRow& counted, const std::vector<counting::PipeLoad>& executed,
                                        Basis basis) {
  const std::set<counting::Place> through_double = lines_through_double(counted);
  std::vector<Demand> demands;
  for (std::size_t i = 0; i < executed.size(); ++i) {
    const counting::Operation& operation = counted.code.operations[i];
    const counting::PipeLoad& load = executed[i];
    const double busy_lane_share = counting::busy_lane_share(counted.counts.blocks[operation.block]);
    for (const auto& [pipe, part, cause] : pipe_names) {
      if (load[pipe] == 0) continue;
      demands.push_back({part, cause, pipe_ceiling(name_of(part)), load[pipe], Cause::divergence,
                         load[pipe] * (1 - busy_lane_share), operation.place,
                         busy_lane_share < 0.7 ? fmt::format("runs with {:.0f} of a warp's 32 lanes busy",
                                                             std::max(32 * busy_lane_share, 1.0))
                                               : ""});
      if (operation.works_on_doubles && through_double.contains(operation.place) && part != CardPart::issue)
        demands.back().habit = Habit::passing_through_double;
    }
    if (load[Pipe::shuffle] > 0)
      demands.push_back({CardPart::l1, Cause::shared_bandwidth, pipe_ceiling("shuffle"), load[Pipe::shuffle],
                         Cause::none, 0, operation.place, "shuffles, which takes shared memory's path"});
    if (load[Pipe::spill] > 0) add_spills(demands, counted, operation.place, load[Pipe::spill], load.spill_stores);
    add_other_units(demands, operation, counted.warps_at(operation.block));
  }
  if (basis == Basis::ptx) estimate_spills(demands, counted);
  return demands;
}

}  // namespace warpsweep
