#pragma once

#include <map>

#include "backends/seam/language.h"
#include "c_code/code.h"

namespace warpsweep::c_code {

struct Preprocessed {
  Tokens tokens;
  // Those that a config may set, each with its number behind an #ifndef, if any. They stay in the tokens.
  std::map<std::string, std::optional<std::int64_t>> macros;
};

// Follows #define and #if in text whose includes are pasted in already. Throws InputError past its limits.
Preprocessed preprocess(std::string_view text, const Language& language);

}  // namespace warpsweep::c_code
