#pragma once

#include "commands/init/draft.h"

namespace warpsweep::init {

// Relative to the config.
struct KernelPaths {
  std::string file;
  std::vector<std::string> include_dirs;
};

struct ConfigText {
  std::string text;
  std::vector<std::string> guesses;  // As the comments give them.
  std::vector<std::string> blanks;
};

ConfigText config_text(const Draft& draft, const KernelPaths& paths);

}  // namespace warpsweep::init
