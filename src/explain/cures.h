#pragma once

#include <set>

#include "explain/evidence.h"

namespace warpsweep {

struct Cure {
  const char* text;
  std::set<Cause> lifts;  // The other causes that it usually lightens too.
};

const Cure& cure_for(Cause cause);
const char* cure_for(Habit habit);

}  // namespace warpsweep
