// The other configs of a Triton kernel, which the hook has built.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/files.h"
#include "commands/tune/rival_study.h"

namespace warpsweep {
namespace {

// "BLOCK1024_warps8_stages3"
std::string name_of_config(const triton::Values& values) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : values)
    parts.push_back(fmt::format("{}{}", name.starts_with("num_") ? name.substr(4) : name, value));
  return fmt::to_string(fmt::join(parts, "_"));
}

}  // namespace

RivalDraft config_rivals(const Part& part, const triton::Kernel& kernel, const std::filesystem::path& hook_folder) {
  constexpr std::size_t least_rivals = 8;
  const SavedLaunch& saved = *part.saved;
  const triton::Sample* sample = kernel.sample_like(saved.launch());
  RivalDraft draft{{RivalStudy::Kind::configs}};
  if (!sample) return draft;
  for (const triton::Variant& variant : sample->variants) {
    if (!variant.is_listed && draft.rivals.size() >= std::max(least_rivals, saved.affordable_trials())) continue;
    const std::string name = name_of_config(variant.values);
    const capture::Geometry geometry = variant.geometry();
    const auto code =
        saved.config.keep(name + saved.launch().code_ending, read_file(hook_folder / variant.binary, UINT64_MAX));
    draft.add({name, geometry, code}, {.work_group = geometry.work_group.value_or(capture::Sizes{}),
                                       .triton = capture::TritonConfig{kernel.call, variant.values, variant.text}});
    if (variant.is_listed) draft.study.listed.insert(name);
  }
  return draft;
}

}  // namespace warpsweep
