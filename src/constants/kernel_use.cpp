#include "constants/kernel_use.h"

#include <algorithm>

namespace warpsweep::constants {
namespace {

void add_launches(KernelUse& use, const LaunchClass& launches) {
  capture::Geometry sizes = launches.geometry;
  sizes.shared_bytes = 0;
  use.geometries.insert(sizes);
  auto needed = static_cast<double>(launches.launches);
  use.threads += needed * static_cast<double>(capture::product_of(sizes.threads));
  for (std::size_t axis = 0; axis < sizes.threads.size(); ++axis) {
    const std::int64_t threads = sizes.threads.at(axis);
    const std::int64_t group = sizes.work_group ? sizes.work_group->at(axis) : 1;
    needed *= static_cast<double>(threads > group ? threads - group + 1 : threads);
  }
  use.needed_threads += needed;
}

bool agree_on(const KernelUses& one, const KernelUses& other, auto field) {
  return std::ranges::equal(one, other, [&](const auto& a, const auto& b) {
    return a.first == b.first && a.second.*field == b.second.*field;
  });
}

}  // namespace

KernelUses kernel_uses_in(const ProgramProfile& profile) {
  KernelUses uses;
  for (const KernelProfile& kernel : profile.kernels) {
    KernelUse& use =
        uses.try_emplace(kernel.first.name, KernelUse{.costliest = kernel.classes.front().geometry}).first->second;
    use.launches += kernel.launches;
    use.total_us += kernel.total_us();
    use.ids.insert(kernel.id);
    for (const LaunchClass& each : kernel.classes) add_launches(use, each);
    if (const auto& rest = kernel.rest) add_launches(use, *rest);
  }
  return uses;
}

bool have_same_sizes(const KernelUses& one, const KernelUses& other) {
  return agree_on(one, other, &KernelUse::geometries);
}

bool have_same_code(const KernelUses& one, const KernelUses& other) { return agree_on(one, other, &KernelUse::ids); }

}  // namespace warpsweep::constants
