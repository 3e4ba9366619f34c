#include "counting/code.h"

#include <algorithm>

namespace warpsweep::counting {

void PipeLoad::add(const PipeLoad& each, double times) {
  for (std::size_t i = 0; i < all.size(); ++i) all.at(i) += each.all.at(i) * times;
  spill_stores += each.spill_stores * times;
}

bool has_any(const Code& code, Operation::Role role) {
  return std::ranges::count(code.operations, role, &Operation::role) > 0;
}

std::vector<PipeLoad> executed_loads(const Code& code, const std::vector<BlockCount>& counts) {
  std::vector<PipeLoad> loads;
  for (const Operation& operation : code.operations)
    loads.emplace_back().add(operation.load, static_cast<double>(counts[operation.block].warps));
  return loads;
}

}  // namespace warpsweep::counting
