#pragma once

#include <functional>
#include <vector>

#include "base/error.h"
#include "study/expression/scope.h"
#include "study/model/study.h"

namespace warpsweep {

// One point of a study's space. The values stand in the order of the study's axes.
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
  SpaceTooLarge(const Study& study, std::string_view what, std::uint64_t limit);
};

// A scope with the study's `let`s and, where there is a device, its facts.
Scope study_scope(const Study& study, const DeviceInfo* device);
void enter_variant(Scope& scope, const Study& study, const Variant& variant);

bool reads_device(const Study& study, const std::vector<const Expression*>& expressions);
bool space_needs_device(const Study& study);

// Counts the combinations that pass the constraints, each of which prunes as soon as its axes are set.
std::uint64_t count_variants(const Study& study, const DeviceInfo* device);

// The variants of each problem. Throws SpaceTooLarge.
std::vector<std::vector<Variant>> variants_by_problem(const Study& study, const DeviceInfo& device);

// In order and without a list, until `visit` returns false.
void visit_variants(const Study& study, const DeviceInfo& device, const std::function<bool(const Variant&)>& visit);

// Offers each problem's variants in turn until `accepts` takes one, and stops after `most` offers in all,
// or where the constraints let none through for long.
void offer_first_variants(const Study& study, const DeviceInfo& device, std::size_t most,
                          const std::function<bool(const Variant&)>& accepts);

// Whether or not the axes and the constraints let it through. None where the study names no baseline.
std::optional<Variant> baseline_of(const Study& study, const Value::List& problem, const DeviceInfo& device);

// With rivals: the rival's name, and then the parameters of them all. Those that it lacks are empty text.
NamedValues parameters_of(const Study& study, const Variant& variant);

NamedValues named(const std::vector<Axis>& axes, const Value::List& values);

}  // namespace warpsweep
