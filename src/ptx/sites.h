#pragma once

#include <array>

#include "ptx/listing.h"

namespace warpsweep::ptx {

// One access to memory in the code. Of a copy to shared memory, it is the load.
struct Site {
  enum class Kind : std::uint8_t { load, store, atomic };

  const Instruction* instruction = nullptr;
  Kind kind = Kind::load;
  Space space = Space::generic;
  Term address;
  unsigned address_bits = 0;
  unsigned bytes = 0;   // For each lane.
  unsigned lanes = 32;  // Those whose addresses count.
  bool skips_l1 = false;
  // An earlier site whose addresses are these but for a constant. Only that one is logged.
  std::optional<std::size_t> follows;

  // Of a matrix fragment, all of whose lanes give the address of its corner.
  unsigned rows = 0;
  unsigned element_bits = 0;
  std::string stride;  // In elements: a register or a number.

  bool may_be_global() const { return space == Space::global || space == Space::generic; }
};

std::vector<Site> sites_of(const Listing& listing);

// The m, n and k of a matrix instruction; zeros for any other.
std::array<unsigned, 3> matrix_shape_of(const Statement& statement);

}  // namespace warpsweep::ptx
