#pragma once

#include <optional>
#include <string>

namespace warpsweep {

struct SanitizerFinding {
  std::string text;
  bool is_local_race = false;  // As Oclgrind reports one.
};

// The first finding in the output of Oclgrind or compute-sanitizer, with the lines of `source` that it names.
std::optional<SanitizerFinding> first_finding(const std::string& output, const std::string& source);

}  // namespace warpsweep
