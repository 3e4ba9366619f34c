#pragma once

#include "explain/evidence.h"

namespace warpsweep {

// The time that one part of the card needs, launch excluded, and what it goes on.
struct Floor {
  std::string part;
  std::string cause;
  double floor_us = 0;
  bool is_waste = false;  // Much of it would go with a cure of the cause.
  std::string phrase;     // Continues "It ...".

  double claim() const;  // To be the bound.
};

// Highest first, without those that the row's time refutes.
std::vector<Floor> floors_of(const Evidence& evidence);

// The costs of that part which have that cause, greatest first.
std::vector<Cost> costs_behind(const Floor& floor, const Evidence& evidence);

std::string share_in_words(double share);

}  // namespace warpsweep
