#include "commands/tune/register_caps.h"

#include <algorithm>
#include <utility>

namespace warpsweep {

std::vector<capture::LaunchBounds> bounds_to_try(const occupancy::Architecture& architecture,
                                                 const occupancy::Usage& usage) {
  constexpr std::size_t most_steps = 5;
  std::vector<capture::LaunchBounds> all;
  std::int64_t reached = occupancy_of(architecture, usage).groups_per_unit;
  const std::int64_t groups = std::max<std::int64_t>(reached / 2, 1);
  // With under half of its registers, a kernel is all spills.
  for (occupancy::Usage lean = usage; all.size() < most_steps && 2 * --lean.registers >= usage.registers;) {
    const std::int64_t now = occupancy_of(architecture, lean).groups_per_unit;
    if (now > std::exchange(reached, now)) all.push_back({usage.threads, now, lean.registers});
  }
  occupancy::Usage roomy = usage;
  roomy.registers = architecture.registers.per_thread;
  while (roomy.registers > usage.registers && occupancy_of(architecture, roomy).groups_per_unit < groups)
    --roomy.registers;
  if (roomy.registers > usage.registers) all.push_back({usage.threads, groups, roomy.registers});
  return all;
}

}  // namespace warpsweep
