#pragma once

#include <optional>
#include <string>

namespace warpsweep {

// The first finding in the output of Oclgrind or compute-sanitizer, with the lines of `source` that it names.
std::optional<std::string> first_finding(const std::string& output, const std::string& source);

}  // namespace warpsweep
