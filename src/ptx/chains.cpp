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

// The instructions of one block, each waiting for those that it depends on.
class Dependencies {
 public:
  void add(const Instruction& instruction, double load_cycles) {
    const bool has_result = !instruction.operand(0).empty() && instruction.operand(0).front() != "[";
    Link link = latest_input(instruction, has_result ? 1 : 0, load_cycles > 0 && !instruction.has("nc"));
    const double cycles = load_cycles > 0 ? load_cycles : cycles_of(instruction);
    link.ready += cycles;
    if (cycles >= link.slowest_cycles) link = {link.ready, cycles, &instruction};
    for (const std::string_view token : has_result ? instruction.operand(0) : Tokens()) {
      if (is_name(token)) registers_[token] = link;
    }
    if (instruction.name == "st" && instruction.space <= Space::global) last_store_ = link;
    if (is_barrier(instruction)) last_barrier_ = link;
    if (link.ready >= longest_.ready) longest_ = link;
  }

  Chain longest() const { return {longest_.ready, longest_.slowest}; }

 private:
  Link latest_input(const Instruction& instruction, std::size_t first_input, bool may_read_a_store) {
    Link link = is_barrier(instruction) ? longest_ : last_barrier_;
    const auto wait_for = [&](const Link& other) { link = other.ready > link.ready ? other : link; };
    if (may_read_a_store) wait_for(last_store_);
    wait_for(registers_[instruction.guard]);
    for (std::size_t operand = first_input; operand < instruction.operands.size(); ++operand) {
      for (const std::string_view token : instruction.operands[operand]) {
        if (const auto found = registers_.find(token); found != registers_.end()) wait_for(found->second);
      }
    }
    return link;
  }

  std::map<std::string_view, Link> registers_;
  Link last_store_;
  Link last_barrier_;
  Link longest_;
};

}  // namespace

std::vector<Chain> chains_of(const Listing& listing, const std::vector<double>& load_cycles) {
  std::vector<Chain> chains(listing.blocks);
  Dependencies block;
  for (std::size_t i = 0; i < listing.instructions.size(); ++i) {
    const Instruction& instruction = listing.instructions[i];
    if (chains[instruction.block].slowest == nullptr) block = {};
    block.add(instruction, load_cycles[i]);
    chains[instruction.block] = block.longest();
  }
  return chains;
}

}  // namespace warpsweep::ptx
