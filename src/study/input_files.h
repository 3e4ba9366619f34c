#pragma once

#include <map>
#include <string>

#include "study/resolve/resolver.h"

namespace warpsweep {

// The sources and data files that variants read.
struct InputFiles {
  std::map<std::string, std::string> fingerprints;  // By path.
  bool may_be_more = false;                         // A macro or an option names a header.

  void add(const CodeSpec& code, const std::string& backend);
  void add(const ResolvedVariant& variant);
};

}  // namespace warpsweep
