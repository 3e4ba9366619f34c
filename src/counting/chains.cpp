#include "counting/chains.h"

#include <algorithm>
#include <map>
#include <set>

namespace warpsweep::counting {
namespace {

using Role = Operation::Role;

struct Link {
  Chain chain;
  double slowest_cycles = 0;
};

// The operations of one block, each waiting for those that it depends on.
class Dependencies {
 public:
  void add(const Operation& operation, double load_cycles) {
    Link link = latest_input(operation, load_cycles > 0 && operation.role == Role::coherent_load);
    const double cycles = load_cycles > 0 ? load_cycles : operation.cycles;
    link.chain.cycles += cycles;
    link.chain.loads += load_cycles > 0 ? 1 : 0;
    if (cycles >= link.slowest_cycles) {
      link.slowest_cycles = cycles;
      link.chain.slowest = &operation;
    }
    for (const std::string& name : operation.writes) registers_[name] = link;
    if (operation.role == Role::global_store) last_store_ = link;
    if (operation.role == Role::barrier) last_barrier_ = link;
    if (link.chain.cycles >= longest_.chain.cycles) longest_ = link;
  }

  Chain longest() const { return longest_.chain; }

 private:
  Link latest_input(const Operation& operation, bool may_read_a_store) const {
    Link link = operation.role == Role::barrier ? longest_ : last_barrier_;
    const auto wait_for = [&](const Link& other) { link = other.chain.cycles > link.chain.cycles ? other : link; };
    if (may_read_a_store) wait_for(last_store_);
    for (const std::string& name : operation.reads) {
      if (const auto found = registers_.find(name); found != registers_.end()) wait_for(found->second);
    }
    return link;
  }

  std::map<std::string_view, Link> registers_;
  Link last_store_;
  Link last_barrier_;
  Link longest_;
};

}  // namespace

std::vector<Chain> chains_of(const Code& code, const std::vector<double>& load_cycles) {
  std::vector<Chain> chains;
  Dependencies block;
  for (std::size_t i = 0; i < code.operations.size(); ++i) {
    if (i == 0 || code.operations[i].block != code.operations[i - 1].block) {
      block = {};
      chains.emplace_back();
    }
    block.add(code.operations[i], load_cycles[i]);
    chains.back() = block.longest();
  }
  return chains;
}

bool feeds_itself(const Code& code, const Operation& operation) {
  if (!code.loops.contains(operation.block)) return false;
  const auto [first, last] = std::ranges::equal_range(code.operations, operation.block, {}, &Operation::block);
  const std::ptrdiff_t count = last - first;
  const std::ptrdiff_t own = &operation - &*first;
  std::set<std::string> fed(operation.writes.begin(), operation.writes.end());
  const auto is_fed = [&](const Operation& each) {
    return std::ranges::any_of(each.reads, [&](const std::string& name) { return fed.contains(name); });
  };
  for (std::ptrdiff_t step = 1; step < count; ++step) {
    const Operation& each = first[(own + step) % count];
    if (is_fed(each)) {
      fed.insert(each.writes.begin(), each.writes.end());
    } else {
      for (const std::string& name : each.writes) fed.erase(name);
    }
  }
  return is_fed(operation);
}

}  // namespace warpsweep::counting
