#include "study/dry_run.h"

#include <algorithm>

#include "study/lint/swapped_arguments.h"
#include "study/model/name_usage.h"
#include "study/resolve/resolver.h"

namespace warpsweep {

std::vector<std::string> dry_run(const Recipe& recipe, const std::optional<DeviceInfo>& device) {
  constexpr std::size_t most_variants = 100;
  if (!device && reads_device(recipe, variant_expressions(recipe))) return {};
  const DeviceInfo target = device.value_or(
      DeviceInfo{.backend = recipe.program ? recipe.backends().front() : recipe.code.sources.begin()->first});
  std::vector<std::string> warnings;
  offer_first_variants(recipe, target, most_variants, [&](const Variant& variant) {
    const ResolvedVariant resolved = resolve_variant(recipe, variant, target);
    if (resolved.skip_reason) return false;
    if (recipe.verify.has_reference()) resolve_reference(recipe, variant, target);
    std::ranges::move(swapped_argument_warnings(recipe, resolved.plan, target.backend), std::back_inserter(warnings));
    return true;
  });
  return warnings;
}

}  // namespace warpsweep
