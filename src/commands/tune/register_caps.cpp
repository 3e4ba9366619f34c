#include "commands/tune/register_caps.h"

#include "occupancy/steps.h"

namespace warpsweep {

std::vector<capture::LaunchBounds> bounds_to_try(const occupancy::Architecture& architecture,
                                                 const occupancy::Usage& usage) {
  std::vector<capture::LaunchBounds> all;
  for (const occupancy::Step& step : steps_up(architecture, usage)) {
    const bool needs_only_registers =
        step.usage.shared_bytes == usage.shared_bytes && step.usage.barriers == usage.barriers;
    // With under half of its registers, a kernel is all spills.
    if (needs_only_registers && 2 * step.usage.registers >= usage.registers)
      all.push_back({usage.threads, step.groups_per_unit, step.usage.registers});
  }
  const std::int64_t groups = std::max<std::int64_t>(occupancy_of(architecture, usage).groups_per_unit / 2, 1);
  occupancy::Usage roomy = usage;
  roomy.registers = architecture.registers.per_thread;
  while (roomy.registers > usage.registers && occupancy_of(architecture, roomy).groups_per_unit < groups)
    --roomy.registers;
  if (roomy.registers > usage.registers) all.push_back({usage.threads, groups, roomy.registers});
  return all;
}

}  // namespace warpsweep
