#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace warpsweep::counting {

// A line of the user's source. The file is empty where the compiler did not say.
struct Place {
  std::string file;
  std::int64_t line = 0;
  std::string kernel;  // Empty in a function that kernels call.
  auto operator<=>(const Place&) const = default;
};

// Or a file that a framework wrote.
bool is_library(std::string_view file);

}  // namespace warpsweep::counting
