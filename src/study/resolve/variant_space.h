#pragma once

#include <functional>
#include <vector>

#include "base/error.h"
#include "study/expression/scope.h"
#include "study/model/study.h"

namespace warpsweep {

// One point of a recipe's space. The values stand in the order of the recipe's axes.
struct Variant {
  Value::List problem;
  Value::List parameters;
  Space memory = Space::global;
  Shape work_group;
  std::size_t rival = 0;  // Whose axes they are.
  bool operator==(const Variant&) const = default;
};

// Too many variants to list, or combinations to try.
struct SpaceTooLarge : LocatedError {
  SpaceTooLarge(const Recipe& recipe, std::string_view what, std::uint64_t limit);
};

// A scope with the recipe's `let`s and, where there is a device, its facts.
Scope recipe_scope(const Recipe& recipe, const DeviceInfo* device);
void enter_variant(Scope& scope, const Recipe& recipe, const Variant& variant);

bool reads_device(const Recipe& recipe, const std::vector<const Expression*>& expressions);
bool space_needs_device(const Recipe& recipe);

// Counts the combinations that pass the constraints, each of which prunes as soon as its axes are set.
std::uint64_t count_variants(const Recipe& recipe, const DeviceInfo* device);

// The variants of each problem. Throws SpaceTooLarge.
std::vector<std::vector<Variant>> variants_by_problem(const Recipe& recipe, const DeviceInfo& device);

// In order and without a list, until `visit` returns false.
void visit_variants(const Recipe& recipe, const DeviceInfo& device, const std::function<bool(const Variant&)>& visit);

// Offers each problem's variants in turn until `accepts` takes one, and stops after `most` offers in all,
// or where the constraints let none through for long.
void offer_first_variants(const Recipe& recipe, const DeviceInfo& device, std::size_t most,
                          const std::function<bool(const Variant&)>& accepts);

// Whether or not the axes and the constraints let it through. None where the study names no baseline.
std::optional<Variant> baseline_of(const Recipe& recipe, const Value::List& problem, const DeviceInfo& device);

// With rivals: the rival's name, and then the parameters of them all. Those that it lacks are empty text.
NamedValues parameters_of(const Study& study, const Variant& variant);

NamedValues named(const std::vector<Axis>& axes, const Value::List& values);

}  // namespace warpsweep
