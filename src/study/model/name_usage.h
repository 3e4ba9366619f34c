#pragma once

#include <set>
#include <string>

#include "study/model/recipe.h"

namespace warpsweep {

const Expression* find_let(const Recipe& recipe, const std::string& name);  // Null where there is none.

// The names that the expressions read, directly or through `let`.
std::set<std::string> names_read(const Recipe& recipe, const std::vector<const Expression*>& expressions);

std::vector<const Expression*> space_expressions(const Recipe& recipe);    // Those that decide which variants exist.
std::vector<const Expression*> plan_expressions(const Recipe& recipe);     // Those that decide what a variant does.
std::vector<const Expression*> variant_expressions(const Recipe& recipe);  // Those, and its skips, work and reference.
std::vector<const Expression*> used_expressions(const Recipe& recipe);     // All but the `let`s.

// The problem's and the parameters' axes, and the `let`s.
std::set<std::string> declared_names(const Recipe& recipe);

}  // namespace warpsweep
