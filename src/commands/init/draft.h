#pragma once

#include "backends/seam/language.h"
#include "commands/init/arguments.h"
#include "commands/init/tuning.h"

namespace warpsweep::init {

// All that is guessed for one kernel.
struct StudyDraft {
  std::string name;
  Tuning tuning;
  Settings problem;
  std::vector<Product> grid;
  bool grid_counts_groups = false;
  bool needs_powers_of_two = false;
  Tokens constraints;
  bool is_cooperative = false;
  std::string shared_bytes;
  std::string own_shape;  // The one that the source names, where others are tried too.
  std::vector<ArgumentDraft> arguments;
};

struct Draft {
  std::vector<StudyDraft> studies;
  Tokens left_out;  // Why, for each kernel that has no study.
};

// For the kernel of that name, or else for each one in the source, whose includes are pasted in. Throws InputError.
Draft draft_config(std::string_view source, const Language& language, const std::string& kernel_name,
                   const Tokens& undefined_names = {});

}  // namespace warpsweep::init
