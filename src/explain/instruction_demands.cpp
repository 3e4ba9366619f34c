#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/enum_names.h"
#include "explain/counted_demands.h"

namespace warpsweep {
namespace {

using ptx::Pipe;

struct PipeName {
  Pipe pipe;
  CardPart part;
  const char* cause;
};

constexpr std::array<PipeName, 7> pipe_names{{{Pipe::issue, CardPart::issue, "issue"},
                                              {Pipe::fp32, CardPart::fp32, "compute"},
                                              {Pipe::fp64, CardPart::fp64, "compute"},
                                              {Pipe::fp16, CardPart::fp16, "compute"},
                                              {Pipe::multiply, CardPart::multiply, "integer"},
                                              {Pipe::logic, CardPart::logic, "integer"},
                                              {Pipe::special, CardPart::special, "special_functions"}}};

std::string tensor_type_of(const ptx::Statement& statement) {
  const auto has_any = [&](std::initializer_list<const char*> words) {
    return std::ranges::any_of(words, [&](const char* word) { return statement.has(word); });
  };
  if (has_any({"e4m3", "e5m2"})) return "fp8";
  if (has_any({"s8", "u8", "s4", "u4", "b1"})) return "int8";
  for (const char* type : {"f64", "tf32", "bf16"}) {
    if (statement.has(type)) return type;
  }
  // GeForce cards are up to twice as fast where the sums are halves too.
  return statement.first_type.kind == ptx::Type::Kind::half ? "f16_sums" : "f16";
}

// The shape of a tcgen05 product lies in a descriptor, and no probe measures types of under eight bits.
bool is_unpriced_product(const ptx::Instruction& instruction) {
  return (instruction.name == "tcgen05" && instruction.has("mma")) ||
         (instruction.name == "mma" && (instruction.has("e2m1") || instruction.has("e2m3") || instruction.has("e3m2")));
}

void add_other_units(std::vector<Demand>& demands, const ptx::Instruction& instruction, double warps) {
  const auto add = [&](CardPart part, const Ceiling& ceiling, double each) {
    demands.push_back({part, name_of(part), ceiling, each * warps, "", 0, instruction.place});
  };
  if (is_unpriced_product(instruction)) return;
  if (instruction.name == "mma" || (instruction.name == "wmma" && instruction.has("mma")) ||
      instruction.has("mma_async")) {
    const auto [m, n, k] = ptx::matrix_shape_of(instruction);
    // Four warps share a wgmma, which is faster than the instructions that were measured: in 16 bits they reach 59%
    // of the 4096 operations a clock that Hopper's unit has, and in other types at least half.
    const double sparsity = instruction.has("sp") ? 2 : 1;
    const double gain = tensor_type_of(instruction).find("f16") != std::string::npos ? 1 / 0.59 : 2;
    const double sharing = sparsity * (instruction.name == "wgmma" ? 4 * gain : 1);
    add(CardPart::tensor, {"tensor", "gflop_per_s", "type=" + tensor_type_of(instruction)}, 2.0 * m * n * k / sharing);
  }
  if (instruction.name == "tex" || instruction.name == "tld4") add(CardPart::texture, {"texture", "each_ns"}, 1);
  if (is_barrier(instruction)) add(CardPart::barrier, {"barrier", "arrival_ns"}, 1);
}

// Local memory lies in the L1 cache as far as it fits, and its stores go on to the L2 cache.
void add_spills(std::vector<Demand>& demands, const CountedRow& counted, const ptx::Place& place, double words,
                double stored_words) {
  const double unit_bytes = static_cast<double>(counted.row.stack_bytes.value_or(0)) * 32 * counted.resident_warps;
  const auto missed_share = [](double room, double bytes) { return std::max(1 - room / std::max(bytes, 1.0), 0.0); };
  const double l1_misses = missed_share(l1_bytes_of(counted), unit_bytes);
  const double l2_misses = missed_share(static_cast<double>(counted.device.cache_bytes),
                                        unit_bytes * static_cast<double>(counted.device.units));
  const std::int64_t spill_bytes = counted.row.spill_bytes.value_or(0);
  const std::string detail =
      spill_bytes > 0 ? fmt::format("moves spilled registers through memory; the kernel spills {} bytes", spill_bytes)
                      : fmt::format("uses an array of the thread's own, and its {} bytes lie in memory",
                                    counted.row.stack_bytes.value_or(0));
  const auto add = [&](CardPart part, const Ceiling& ceiling, double amount) {
    demands.push_back({part, "spills", ceiling, amount, "spills", amount, place, detail});
  };
  add(CardPart::l1, pipe_ceiling("shared_pass"), words);
  add(CardPart::l2, {"l2", "gb_per_s"}, 128 * (words - stored_words) * l1_misses);
  add(CardPart::l2_writes, pipe_ceiling("l2_store"), stored_words);
  add(CardPart::dram, {"dram", "gb_per_s"}, 128 * words * l2_misses);
}

// The PTX shows local arrays, and no spills. Those are taken to lie where most of the instructions run.
void estimate_spills(std::vector<Demand>& demands, const CountedRow& counted) {
  for (const ptx::Site& site : counted.code.sites) {
    const double words = counted.warps_at(*site.instruction) * std::max(site.bytes / 4, 1U);
    if (site.space == ptx::Space::local)
      add_spills(demands, counted, site.instruction->place, words, site.kind == ptx::Site::Kind::store ? words : 0);
  }
  std::vector<double> work(counted.counts.blocks.size());
  const auto& instructions = counted.code.listing.instructions;
  for (const ptx::Instruction& instruction : instructions) work[instruction.block] += counted.warps_at(instruction);
  const auto busiest =
      std::ranges::find(instructions, std::ranges::max_element(work) - work.begin(), &ptx::Instruction::block);
  const double words = static_cast<double>(counted.row.spill_bytes.value_or(0)) / 4 * counted.warps_at(*busiest);
  add_spills(demands, counted, busiest->place, words, words / 2);
}

// Those that widen a float and narrow a double.
std::set<ptx::Place> lines_through_double(const CountedRow& counted) {
  std::set<ptx::Place> widening;
  std::set<ptx::Place> narrowing;
  for (const ptx::Instruction& each : counted.code.listing.instructions) {
    if (each.name != "cvt" || !each.has("f32") || !each.has("f64") || counted.warps_at(each) == 0) continue;
    (each.first_type.bits == 64 ? widening : narrowing).insert(each.place);
  }
  std::erase_if(widening, [&](const ptx::Place& place) { return !narrowing.contains(place); });
  return widening;
}

}  // namespace

bool has_unpriced_products(const CountedRow& counted) {
  return std::ranges::any_of(counted.code.listing.instructions, [&](const ptx::Instruction& instruction) {
    return is_unpriced_product(instruction) && counted.warps_at(instruction) > 0;
  });
}

std::vector<Demand> instruction_demands(const CountedRow& counted, const std::vector<ptx::Executed>& executed,
                                        Basis basis) {
  const std::set<ptx::Place> through_double = lines_through_double(counted);
  std::vector<Demand> demands;
  for (std::size_t i = 0; i < executed.size(); ++i) {
    const ptx::Instruction& instruction = counted.code.listing.instructions[i];
    const auto& [load, busy_lane_share, spill_stores] = executed[i];
    for (const auto& [pipe, part, cause] : pipe_names) {
      if (load[pipe] == 0) continue;
      demands.push_back({part, cause, pipe_ceiling(name_of(part)), load[pipe], "divergence",
                         load[pipe] * (1 - busy_lane_share), instruction.place,
                         busy_lane_share < 0.7 ? fmt::format("runs with {:.0f} of a warp's 32 lanes busy",
                                                             std::max(32 * busy_lane_share, 1.0))
                                               : ""});
      if (instruction.has("f64") && through_double.contains(instruction.place) && part != CardPart::issue)
        demands.back().habit = Habit::passing_through_double;
    }
    if (load[Pipe::shuffle] > 0)
      demands.push_back({CardPart::l1, "shared_bandwidth", pipe_ceiling("shuffle"), load[Pipe::shuffle], "", 0,
                         instruction.place, "shuffles, which takes shared memory's path"});
    if (load[Pipe::spill] > 0) add_spills(demands, counted, instruction.place, load[Pipe::spill], spill_stores);
    add_other_units(demands, instruction, counted.warps_at(instruction));
  }
  if (basis == Basis::ptx) estimate_spills(demands, counted);
  return demands;
}

}  // namespace warpsweep
