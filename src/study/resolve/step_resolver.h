#pragma once

#include "study/expression/scope.h"
#include "study/model/recipe.h"

namespace warpsweep {

struct ResolvedSteps {
  Plan plan;
  std::optional<std::string> skip_reason;
  std::optional<std::string> warning;
};

// The plan for the variant that the scope holds, with its loops unrolled. Throws a LocatedError.
ResolvedSteps resolve_steps(const Recipe& recipe, const std::vector<StepSpec>& steps, const Shape& work_group,
                            Scope& scope);

Shape resolve_shape(const std::vector<Expression>& sizes, Scope& scope);

}  // namespace warpsweep
