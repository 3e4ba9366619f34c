#include "commands/tune/rival_study.h"

#include <fmt/format.h>

#include <algorithm>

#include "backends/table.h"

namespace warpsweep {
namespace {

// With any other tie, equal outputs would prove too little.
bool may_take_other_code(const std::optional<Tie>& tie) {
  return !tie || *tie == Tie::value_per_group || *tie == Tie::reads_its_group || *tie == Tie::compiled_in ||
         *tie == Tie::array_too_small || *tie == Tie::whole_groups || *tie == Tie::nothing_fits ||
         *tie == Tie::none_requested;
}

RivalDraft draft_for(const Part& part, const RivalSetting& setting, const OutFolder& out) {
  if (part.kernel->triton) return config_rivals(part, *part.kernel->triton, triton::hook_folder(out.work()));
  const SavedLaunch& saved = *part.saved;
  const KernelCode& code = saved.config.code();
  // The code is that of all the kernel's launches, so one of them must stand for all.
  if (!code.traits || !saved.launch().geometry.work_group || part.kernel->saved.size() > 1 || part.kernel->profile.rest)
    return {};
  const bool takes_bounds = code.has_ptx && backend_named(saved.launch().backend).launch_bounds_options != nullptr;
  // Bounds alone deal no item out differently.
  if (!may_take_other_code(saved.freedom.tie) && !(takes_bounds && saved.freedom.tie == Tie::keeps_state)) return {};
  if (takes_bounds) return bounds_rivals(part, setting.device);
  if (code.is_source && setting.tries_macros && !saved.config.has_other_start()) return macro_rivals(part, setting);
  return {};
}

}  // namespace

bool covers_all_launches(const capture::Proposal& variant, const Part& part) {
  return std::ranges::all_of(part.kernel->profile.classes,
                             [&](const LaunchClass& each) { return variant.geometry_for(each.geometry).has_value(); });
}

std::optional<RivalStudy> write_rival_study(const Part& part, const RivalSetting& setting, OutFolder& out) {
  constexpr std::array endings{"macros", "bounds", "configs"};
  auto [study, rivals] = draft_for(part, setting, out);
  if (study.variants.empty()) return std::nullopt;
  rivals.insert(rivals.begin(), {own_rival, part.saved->launch().geometry});
  study.name = out.claim(fmt::format("{}-{}", part.saved->name(), endings.at(static_cast<std::size_t>(study.kind))));
  study.config = part.saved->config.folder().parent_path() / (study.name + ".json");
  part.saved->config.write_rivals(rivals, setting.is_warm, study.config);
  return study;
}

}  // namespace warpsweep
