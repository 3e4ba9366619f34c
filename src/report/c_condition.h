#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "study/expression/scope.h"
#include "study/model/recipe.h"

namespace warpsweep {

struct CNumber {
  std::string code;
  bool is_real = false;
};

// The C functions that conditions call.
std::string_view c_condition_helpers();

// C for "the study's constraints hold, and none of its skips". `unknowns` stand for names that have no value in
// `scope`. The code clears an `int ok` where warpsweep's own evaluation would fail, and its result is then void.
// None where C cannot express it.
std::optional<std::string> c_condition(const Recipe& recipe, Scope& scope,
                                       const std::map<std::string, CNumber>& unknowns);

}  // namespace warpsweep
