#pragma once

#include "commands/init/draft.h"
#include "study/source/host_macros.h"

namespace warpsweep::init {

// What the command line gave. Paths are relative to the config.
struct KernelInputs {
  std::string file;
  std::vector<std::string> include_dirs;
  std::vector<std::string> preludes;
  HostMacros macros;
};

struct ConfigText {
  std::string text;
  std::vector<std::string> guesses;  // As the comments give them.
  std::vector<std::string> blanks;
};

ConfigText config_text(const Draft& draft, const KernelInputs& inputs);

}  // namespace warpsweep::init
