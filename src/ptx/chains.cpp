#include "ptx/chains.h"

#include <algorithm>
#include <map>

namespace warpsweep::ptx {
namespace {

// Typical of NVIDIA's cards since Volta.
double cycles_of(const Statement& statement) {
  const std::string_view name = statement.name;
  if (name == "mov" || name == "cvta" || name == "st" || statement.space == Space::parameter) return 0;
  if (name == "tex") return 100;
  if (name == "div" || name == "rem" || (name == "sqrt" && !statement.has("approx"))) return 60;
  constexpr std::array queued{"ld",  "ldmatrix", "atom",  "shfl", "mma", "wmma", "bar", "barrier",
                              "rcp", "sqrt",     "rsqrt", "sin",  "cos", "ex2",  "lg2", "tanh"};
  if (std::ranges::find(queued, name) != queued.end()) return 25;
  return name == "bra" || (statement.last_type.is_float() && statement.last_type.bits == 64) ? 8 : 4;
}

struct Link {
  double ready = 0;
  double slowest_cycles = 0;
  const Instruction* slowest = nullptr;
};

}  // namespace

std::vector<Chain> chains_of(const Listing& listing, const std::vector<double>& load_cycles) {
  std::vector<Chain> chains(listing.blocks);
  std::map<std::string_view, Link> registers;
  Link last_store;  // A load that may read what was stored cannot pass that store.
  Link longest;
  Link last_barrier;
  for (std::size_t i = 0; i < listing.instructions.size(); ++i) {
    const Instruction& instruction = listing.instructions[i];
    if (chains[instruction.block].slowest == nullptr) {
      registers.clear();
      last_store = longest = last_barrier = {};
    }
    const bool has_result = !instruction.operand(0).empty() && instruction.operand(0).front() != "[";
    Link link = is_barrier(instruction) ? longest : last_barrier;
    const auto wait_for = [&](const Link& other) { link = other.ready > link.ready ? other : link; };
    if (load_cycles[i] > 0 && !instruction.has("nc")) wait_for(last_store);
    wait_for(registers[instruction.guard]);
    for (std::size_t operand = has_result ? 1 : 0; operand < instruction.operands.size(); ++operand) {
      for (const std::string_view token : instruction.operands[operand]) {
        if (const auto found = registers.find(token); found != registers.end()) wait_for(found->second);
      }
    }
    const double cycles = load_cycles[i] > 0 ? load_cycles[i] : cycles_of(instruction);
    link.ready += cycles;
    if (cycles >= link.slowest_cycles) link = {link.ready, cycles, &instruction};
    for (const std::string_view token : has_result ? instruction.operand(0) : Tokens()) {
      if (is_name(token)) registers[token] = link;
    }
    if (instruction.name == "st" && instruction.space <= Space::global) last_store = link;
    if (is_barrier(instruction)) last_barrier = link;
    if (link.ready >= longest.ready) longest = link;
    chains[instruction.block] = {longest.ready, longest.slowest};
  }
  return chains;
}

}  // namespace warpsweep::ptx
