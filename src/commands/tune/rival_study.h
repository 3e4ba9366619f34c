// A second study for a saved launch, whose rivals have other code: other macros, launch bounds or Triton configs.
#pragma once

#include "commands/tune/part.h"

namespace warpsweep {

struct RivalSetting {
  const DeviceInfo& device;
  const std::vector<CapturedKernel>& kernels;  // All of the program.
  const std::vector<Shape>& shapes;            // Of --work-group.
  bool is_warm = false;
  bool tries_macros = true;
};

// Writes it beside the launch's own config. None where there is nothing to try.
std::optional<RivalStudy> write_rival_study(const Part& part, const RivalSetting& setting, OutFolder& out);

// Before it is written.
struct RivalDraft {
  RivalStudy study;
  std::vector<CapturedConfig::Rival> rivals;  // Without the program's own.

  void add(const CapturedConfig::Rival& rival, const capture::Proposal& variant) {
    rivals.push_back(rival);
    study.variants[rival.name] = variant;
  }
};

// Whether the variant gives a launch for each of the kernel's, as it must where they all get the new code.
bool covers_all_launches(const capture::Proposal& variant, const Part& part);

RivalDraft macro_rivals(const Part& part, const RivalSetting& setting);
RivalDraft bounds_rivals(const Part& part, const DeviceInfo& device);
RivalDraft config_rivals(const Part& part, const triton::Kernel& kernel, const std::filesystem::path& hook_folder);

}  // namespace warpsweep
