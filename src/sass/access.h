#pragma once

#include "counting/code.h"
#include "sass/instruction.h"

namespace warpsweep::sass {

// "[R2.64+UR4+0x10]", "[R3.X4]" or "c[0x3][R0+0x8]".
struct Address {
  std::optional<unsigned> own;      // The number of a thread's register.
  std::optional<unsigned> uniform;  // And of a warp's.
  unsigned scale = 1;               // Of the thread's.
  bool is_wide = false;             // It has 64 bits, and so has the warp's register.
  bool is_own_wide = false;
  std::int64_t offset = 0;
};

struct Access {
  counting::Site site;  // Without its place in the code.
  Address address;
  std::string condition;  // Beside the guard, such as "!P1". Usually empty.
};

// None where it does not reach memory through an address that can be read.
std::optional<Access> access_of(const Instruction& instruction);

}  // namespace warpsweep::sass
