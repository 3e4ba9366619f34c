#pragma once

#include "commands/init/body.h"

namespace warpsweep::init {

// What a kernel does with a pointer and with those it derives from it.
struct BufferUse {
  bool is_read = false;
  bool is_written = false;
  bool is_handed_on = false;  // To a function, which may do either.
  std::string atomic;         // The atomic function that updates it.
  bool holds_indexes = false;
  std::vector<Tokens> offsets;
};

BufferUse find_use(const std::string& path, const Body& body);

}  // namespace warpsweep::init
