#pragma once

#include <stdexcept>
#include <string>

namespace warpsweep {

// A bug in warpsweep, never in its input. It is thrown in every build, since going on could give a wrong result.
struct BrokenInvariant : std::logic_error {
  explicit BrokenInvariant(const std::string& rule) : std::logic_error("it should always hold that " + rule) {}
};

inline void require_that(bool holds, const char* rule) {
  if (!holds) throw BrokenInvariant(rule);
}

}  // namespace warpsweep
