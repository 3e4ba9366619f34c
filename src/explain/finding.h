#pragma once

#include "base/enum_names.h"
#include "explain/floors.h"

namespace warpsweep {

struct Finding {
  std::vector<Floor> limits;  // The highest floor of each cause, highest first.
  std::vector<Floor> named;   // The bound, and any other limit that would explain the time too.
  std::string explanation;

  // Further evidence that could change it.
  bool wants_machine_code = false;
  bool wants_timeline = false;
  bool wants_thinning = false;

  Cause cause() const { return named.empty() ? Cause::none : named.front().cause; }
  std::string bound() const { return name_of(cause()); }
};

Finding find_bound(const Evidence& evidence);

}  // namespace warpsweep
