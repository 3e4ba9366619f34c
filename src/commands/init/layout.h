#pragma once

#include "backends/seam/language.h"
#include "commands/init/sizes.h"

namespace warpsweep::init {

struct Element {
  ElementType type;
  std::int64_t per_item = 1;
  bool has_gaps = false;  // Which the kernel never writes.
};

// An array of structs is one of their scalars where those are alike, and otherwise of bytes.
Element stored_element(const Variable& variable, const Language& language);

// The pitch that bears the buffer's name or lies in its struct, else the next one, else the last.
const Variable* find_pitch(const Variable& buffer, const std::vector<const Variable*>& variables, const Sizes& sizes);

}  // namespace warpsweep::init
