#include <fmt/format.h>

#include <algorithm>

#include "counting/chains.h"
#include "explain/counted_demands.h"

namespace warpsweep {
namespace {

std::string chain_in_words(const counting::Chain& chain, bool chases) {
  if (chain.loads == 0)
    return fmt::format("is part of a chain of dependent instructions that takes about {:.0f} cycles", chain.cycles);
  if (chases)
    return fmt::format("needs each load's result for the next one's address, about {:.0f} cycles a step",
                       chain.cycles / chain.loads);
  return fmt::format("waits about {:.0f} cycles for {}", chain.cycles,
                     chain.loads == 1 ? "a load" : fmt::format("{} loads in turn", chain.loads));
}

// The load in that chain's loop whose address comes from its own last result, if any.
const counting::Operation* chased_link(const counting::Code& code, const counting::Chain& chain,
                                       const std::vector<double>& load_cycles) {
  for (const counting::Site& site : code.sites) {
    const counting::Operation& load = code.operations[site.operation];
    if (load.block == chain.slowest->block && load_cycles[site.operation] > 0 && chain.loads > 0 &&
        feeds_itself(code, load))
      return &load;
  }
  return nullptr;
}

}  // namespace

// By Little's law: all the waiting, shared out among the resident warps.
std::vector<Demand> waiting_demands(const CountedRow& counted, const std::vector<double>& load_cycles) {
  const double warps = counted.resident_warps * static_cast<double>(counted.device.units);
  if (warps == 0) return {};
  const double cycle_ns = 1000 / static_cast<double>(std::max<std::int64_t>(counted.device.clock_mhz, 1));
  std::vector<Demand> demands;
  for (const counting::Chain& chain : counting::chains_of(counted.code, load_cycles)) {
    const counting::Operation* link = chased_link(counted.code, chain, load_cycles);
    demands.push_back({.part = CardPart::waits,
                       .cause = Cause::latency,
                       .amount = chain.cycles * cycle_ns * counted.warps_at(chain.slowest->block) / warps,
                       .place = (link ? link : chain.slowest)->place,
                       .detail = chain_in_words(chain, link != nullptr),
                       .habit = link ? Habit::chasing_pointers : Habit::none});
  }
  return demands;
}

}  // namespace warpsweep
