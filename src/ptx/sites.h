#pragma once

#include <array>

#include "counting/code.h"
#include "ptx/listing.h"

namespace warpsweep::ptx {

// With what it takes to log its addresses.
struct Site : counting::Site {
  const Instruction* instruction = nullptr;
  unsigned address_bits = 0;

  // Of a matrix fragment, all of whose lanes give the address of its corner.
  unsigned rows = 0;
  unsigned element_bits = 0;
  std::string stride;  // In elements: a register or a number.
};

std::vector<Site> sites_of(const Listing& listing);

// The m, n and k of a matrix instruction; zeros for any other.
std::array<unsigned, 3> matrix_shape_of(const Statement& statement);

}  // namespace warpsweep::ptx
