#pragma once

#include "study/expression/scope.h"
#include "study/model/recipe.h"

namespace warpsweep {

ElementType resolve_type(const ArgumentSpec& spec, Scope& scope);
Space resolve_space(const ArgumentSpec& spec, Scope& scope);
Buffer resolve_buffer(const ArgumentSpec& spec, Scope& scope, const Folder& folder);

// The bits of the expression's value in that type.
std::uint64_t resolve_bits(const Expression& expression, Scalar scalar, Scope& scope);

// Throws InputError where two buffers overlap.
void add_guards_to_placements(std::vector<Buffer>& buffers);

}  // namespace warpsweep
