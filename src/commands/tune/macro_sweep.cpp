#include "commands/tune/macro_sweep.h"

#include <fmt/format.h>

#include <algorithm>

#include "backends/table.h"
#include "base/files.h"
#include "constants/macro_variants.h"

namespace warpsweep {
namespace {

constexpr std::size_t most_variants = 12;
constexpr double most_sweep_us = 4e6;

// Any other tie has nothing to do with the size of something.
bool may_yield_to_a_macro(const std::optional<Tie>& tie) {
  return !tie || *tie == Tie::value_per_group || *tie == Tie::reads_its_group || *tie == Tie::compiled_in ||
         *tie == Tie::array_too_small || *tie == Tie::whole_groups || *tie == Tie::nothing_fits;
}

// A larger group needs its local arrays to grow too.
bool has_room(const capture::Proposal& variant, const capture::Rebuild& rebuild, const SavedLaunch& saved) {
  const std::optional<std::int64_t> own_items = saved.traits().shared_items;
  if (!own_items || std::ranges::equal(variant.work_group, rebuild.own_work_group, std::less_equal{})) return true;
  const auto traits = traits_of_opencl_c({{rebuild.source, rebuild.options}}, saved.launch().kernel,
                                         backend_named(saved.launch().backend).language);
  return traits && traits->shared_items > own_items;
}

}  // namespace

std::optional<MacroSweep> write_macro_sweep(const Part& part, const std::vector<Shape>& shapes, bool is_warm,
                                            const std::function<std::string()>& claim_study) {
  const SavedLaunch& saved = *part.saved;
  const KernelCode& code = saved.config.code();
  const capture::Geometry& own = saved.launch().geometry;
  // A macro holds for all the kernel's launches, so one of them must stand for all.
  if (!code.is_source || !code.traits || !own.work_group || part.kernel->saved.size() > 1 ||
      part.kernel->profile.rest || saved.config.has_other_start() || !may_yield_to_a_macro(saved.freedom.tie))
    return std::nullopt;
  const std::string source = read_file(saved.config.folder() / code.file, UINT64_MAX);
  MacroSweep sweep;
  std::vector<CapturedConfig::Rival> rivals{{own_rival, own, std::nullopt}};
  for (const capture::Proposal& variant : constants::macro_variants(source, code.options, saved.launch().kernel, own)) {
    const bool fits = std::ranges::all_of(part.kernel->profile.classes, [&](const LaunchClass& each) {
      return variant.geometry_for(each.geometry).has_value();
    });
    const bool is_wanted = shapes.empty() || variant.work_group == own.work_group ||
                           std::ranges::count(shapes, variant.work_group, &Shape::sizes) > 0;
    const bool has_time =
        rivals.size() <= most_variants && 6 * saved.time_us * static_cast<double>(rivals.size()) < most_sweep_us;
    const auto launch = variant.geometry_for(own);
    if (!variant.rebuild || !launch || !fits || !is_wanted || !has_time || !has_room(variant, *variant.rebuild, saved))
      continue;
    const std::string name = fmt::format("{}_{}_{}", variant.rebuild->macro, variant.rebuild->value, rivals.size());
    rivals.push_back({name, *launch, variant.rebuild});
    sweep.variants[name] = variant;
  }
  if (sweep.variants.empty()) return std::nullopt;
  sweep.study = claim_study();
  sweep.config = saved.config.write_rivals(rivals, is_warm, sweep.study);
  return sweep;
}

}  // namespace warpsweep
