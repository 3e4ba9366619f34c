#pragma once

#include <set>
#include <string>

#include "study/model/study.h"

namespace warpsweep {

const Expression* find_let(const Study& study, const std::string& name);  // Null where there is none.

// The names that the expressions read, directly or through `let`.
std::set<std::string> names_read(const Study& study, const std::vector<const Expression*>& expressions);

std::vector<const Expression*> space_expressions(const Study& study);    // Those that decide which variants exist.
std::vector<const Expression*> plan_expressions(const Study& study);     // Those that decide what a variant does.
std::vector<const Expression*> variant_expressions(const Study& study);  // Those, and its skips, work and reference.
std::vector<const Expression*> used_expressions(const Study& study);     // All but the `let`s.

// The problem's and the parameters' axes, and the `let`s.
std::set<std::string> declared_names(const Study& study);

}  // namespace warpsweep
