#pragma once

#include <functional>
#include <vector>

#include "study/expression/scope.h"
#include "study/model/study.h"

namespace warpsweep {

// One point of a study's space. The values stand in the order of the study's axes.
struct Variant {
  Value::List problem;
  Value::List parameters;
  Space memory = Space::global;
  Shape work_group;
};

// A scope with the study's `let`s and, where there is a device, its facts.
Scope study_scope(const Study& study, const DeviceInfo* device);
void enter_variant(Scope& scope, const Study& study, const Variant& variant);

bool reads_device(const Study& study, const std::vector<const Expression*>& expressions);
bool space_needs_device(const Study& study);

// Counts the combinations that pass the constraints, each of which prunes as soon as its axes are set.
std::uint64_t count_variants(const Study& study, const DeviceInfo* device);

// The variants of each problem.
std::vector<std::vector<Variant>> variants_by_problem(const Study& study, const DeviceInfo& device);

// Offers each problem's variants in turn until `accepts` takes one, and stops after `most` offers in all.
void offer_first_variants(const Study& study, const DeviceInfo& device, std::size_t most,
                          const std::function<bool(const Variant&)>& accepts);

NamedValues named(const std::vector<Axis>& axes, const Value::List& values);

}  // namespace warpsweep
