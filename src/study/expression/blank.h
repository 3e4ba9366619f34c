#pragma once

#include "base/error.h"

namespace warpsweep {

// What `init` writes in place of a value that it cannot know.
constexpr const char* blank_mark = "???";

inline LocatedError blank_error(const std::string& where) {
  return {where,
          "this is still blank; put a value in place of the ???, or let 'warpsweep capture' take it from your program"};
}

}  // namespace warpsweep
