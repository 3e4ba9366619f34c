// A kernel's source with other values of its macros.
#include <fmt/format.h>

#include <algorithm>

#include "backends/table.h"
#include "base/files.h"
#include "commands/tune/rival_study.h"
#include "constants/macro_variants.h"

namespace warpsweep {
namespace {

// A larger group needs its local arrays to grow too.
bool has_room(const capture::Proposal& variant, const capture::Rebuild& rebuild, const SavedLaunch& saved) {
  const std::optional<std::int64_t> own_items = saved.traits().shared_items;
  if (!own_items || std::ranges::equal(variant.work_group, rebuild.own_work_group, std::less_equal{})) return true;
  const auto traits = traits_of_opencl_c({{rebuild.source, rebuild.options}}, saved.launch().kernel,
                                         backend_named(saved.launch().backend).language);
  return traits && traits->shared_items > own_items;
}

std::string source_of(const SavedLaunch& saved) {
  return read_file(saved.config.folder() / saved.config.code().file, UINT64_MAX);
}

// Kernels of other sources may share its header or its options, and the edit would change them too.
bool may_serve_another_kernel(const std::string& macro, const Part& part, const std::vector<CapturedKernel>& kernels) {
  const std::string source = source_of(*part.saved);
  const bool is_its_own = part.saved->launch().units.front().text.find("define " + macro + " ") != std::string::npos;
  return std::ranges::any_of(kernels, [&](const CapturedKernel& other) {
    const capture::RecordedLaunch& launch = other.profile.first;
    if (&other == part.kernel || launch.backend != part.saved->launch().backend) return false;
    if (!other.saved.empty() && other.saved.front().config.code().is_source)
      return constants::kernel_uses(source_of(other.saved.front()), launch.kernel, macro);
    return !is_its_own && source.find(launch.kernel) == std::string::npos;
  });
}

}  // namespace

RivalDraft macro_rivals(const Part& part, const RivalSetting& setting) {
  constexpr std::size_t most_variants = 12;
  const SavedLaunch& saved = *part.saved;
  const KernelCode& code = saved.config.code();
  const capture::Geometry& own = saved.launch().geometry;
  const std::string source = source_of(saved);
  const std::vector<Shape>& shapes = setting.shapes;
  RivalDraft draft{{RivalStudy::Kind::macros}};
  for (const capture::Proposal& variant : constants::macro_variants(source, code.options, saved.launch().kernel, own)) {
    if (draft.rivals.size() >= std::min(most_variants, saved.affordable_trials())) break;
    const bool is_wanted = shapes.empty() || variant.work_group == own.work_group ||
                           std::ranges::count(shapes, variant.work_group, &Shape::sizes) > 0;
    const auto launch = variant.geometry_for(own);
    const auto& rebuild = variant.rebuild;
    if (!rebuild || !launch || !is_wanted || !covers_all_launches(variant, part) ||
        !has_room(variant, *rebuild, saved) || may_serve_another_kernel(rebuild->macro, part, setting.kernels))
      continue;
    const std::string name = fmt::format("{}_{}_{}", rebuild->macro, rebuild->value, draft.rivals.size() + 1);
    draft.add({name, *launch, saved.config.keep(*rebuild)}, variant);
  }
  return draft;
}

}  // namespace warpsweep
