// The names in a source that stand for a whole number.
#pragma once

#include <span>

#include "constants/source_file.h"

namespace warpsweep::constants {

// Where the digits of a number stand.
struct Place {
  std::size_t file = 0;  // Among the sources.
  std::size_t offset = 0;
  std::size_t length = 0;
};

// A name that has the same value in several places is one constant, as in a host's and a kernel's source.
struct Constant {
  std::string name;   // As it is shown: "TILE", or "block.y".
  std::string token;  // As other code uses it: "TILE", or "block".
  std::int64_t value = 0;
  std::vector<Place> places;
};

// Those from 1 to 65536. There are words for each file.
std::vector<Constant> find_constants(std::span<const SourceFile> files, std::span<const Words> words);

}  // namespace warpsweep::constants
