#pragma once

#include <map>

#include "backends/seam/language.h"
#include "commands/init/code.h"

namespace warpsweep::init {

struct Preprocessed {
  Tokens tokens;
  // Macros whose number stands behind an #ifndef, so that a config may set them. They stay in the tokens.
  std::map<std::string, std::int64_t> defaults;
};

// Follows #define and #if in text whose includes are pasted in already. Throws InputError past its limits.
Preprocessed preprocess(std::string_view text, const Language& language);

}  // namespace warpsweep::init
