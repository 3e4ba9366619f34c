#pragma once

#include <map>

#include "explain/evidence.h"

namespace warpsweep {

// The time that one part of the card needs, launch excluded, and what it goes on.
struct Floor {
  CardPart part{};
  Cause cause{};
  double floor_us = 0;
  bool is_waste = false;  // Much of it would go with a cure of the cause.
  std::string phrase;     // Continues "It ...".

  double claim() const;  // To be the bound.
};

// A row that beats a part's ceiling shows that the work stated for that part is too much, and for its rivals too.
class Overstatement {
 public:
  // Learns from a row's stated costs, and returns what is left of them. Give it the fastest row first.
  std::vector<Cost> discounted(std::vector<Cost> stated, double time_us);

 private:
  std::map<CardPart, double> factors_;
};

// Highest first, without those that the row's time refutes.
std::vector<Floor> floors_of(const Evidence& evidence);

// The costs of that part which have that cause, greatest first.
std::vector<Cost> costs_behind(const Floor& floor, const Evidence& evidence);

std::string share_in_words(double share);

}  // namespace warpsweep
