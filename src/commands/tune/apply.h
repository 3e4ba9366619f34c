#pragma once

#include "commands/tune/program_runs.h"
#include "commands/tune/tuning.h"

namespace warpsweep {

struct AppliedKernel {
  std::string name;
  std::uint64_t launches = 0;
  std::uint64_t changed_launches = 0;
  double before_us = 0;  // For the changed launches, from `tune`'s own run or from a check.
  double after_us = 0;
};

struct Application {
  int exit_status = 0;
  std::vector<AppliedKernel> kernels;
  std::vector<std::string> notes;
  bool has_edits = false;  // Of the kinds that need no build.
};

// Runs the program with the changes of the tuning, whose folder is `home`. Throws InputError where it cannot start.
Application apply_tuning(const Tuning& tuning, const std::filesystem::path& home, const UserProgram& program);

std::string application_text(const Application& application);
std::string application_json(const Application& application);

}  // namespace warpsweep
