#include "study/resolve/variant_space.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/enum_names.h"
#include "base/size_limits.h"
#include "study/model/device_facts.h"
#include "study/model/name_usage.h"
#include "study/resolve/space_walker.h"

namespace warpsweep {

SpaceTooLarge::SpaceTooLarge(const Study& study, std::string_view what, std::uint64_t limit)
    : LocatedError(study.file_name,
                   fmt::format("more {} than the limit of {}; add constraints, or measure a sample with --budget", what,
                               limit)) {}

Scope study_scope(const Study& study, const DeviceInfo* device) {
  Scope scope;
  for (const auto& [name, value] : device ? device_facts(*device) : NamedValues{}) scope.set(name, value);
  for (const auto& [name, expression] : study.lets) scope.define(name, expression);
  return scope;
}

void enter_variant(Scope& scope, const Study& study, const Variant& variant) {
  for (const auto& [name, value] : named(study.problem, variant.problem)) scope.set(name, value);
  for (const auto& [name, value] : named(study.parameters, variant.parameters)) scope.set(name, value);
  scope.set("memory", Value(name_of(variant.memory)));
  for (std::size_t i = 0; i < shape_names.size(); ++i) scope.set(shape_names.at(i), Value(variant.work_group[i]));
}

bool reads_device(const Study& study, const std::vector<const Expression*>& expressions) {
  return std::ranges::any_of(names_read(study, expressions),
                             [](const std::string& name) { return name.starts_with("device."); });
}

bool space_needs_device(const Study& study) {
  return std::ranges::any_of(study.parts(),
                             [](const Study& part) { return reads_device(part, space_expressions(part)); });
}

std::uint64_t count_variants(const Study& study, const DeviceInfo* device) {
  SpaceWalker walker(study, device);
  if (const auto product = walker.plain_product()) {
    if (*product >= 0x1p53) throw LocatedError(study.file_name, "more combinations than the limit of 2^53");
    return static_cast<std::uint64_t>(*product);
  }
  std::uint64_t count = 0;
  walker.walk([&] { ++count; });
  return count;
}

std::vector<std::vector<Variant>> variants_by_problem(const Study& study, const DeviceInfo& device) {
  // Counting first keeps a refusal from costing memory.
  std::uint64_t count = 0;
  SpaceWalker(study, &device).walk([&] {
    if (++count > limits::variants) throw SpaceTooLarge(study, "variants", limits::variants);
  });
  std::vector<std::vector<Variant>> problems;
  SpaceWalker walker(study, &device);
  walker.walk([&] {
    Variant variant = walker.current();
    if (problems.empty() || problems.back().front().problem != variant.problem) problems.emplace_back();
    problems.back().push_back(std::move(variant));
  });
  return problems;
}

void visit_variants(const Study& study, const DeviceInfo& device, const std::function<bool(const Variant&)>& visit) {
  SpaceWalker walker(study, &device);
  walker.walk([&] {
    if (!visit(walker.current())) walker.skip_rest_below(0);
  });
}

void offer_first_variants(const Study& study, const DeviceInfo& device, std::size_t most,
                          const std::function<bool(const Variant&)>& accepts) {
  SpaceWalker walker(study, &device);
  walker.allow_tries(limits::combinations_tried / 10);
  try {
    walker.walk([&] {
      if (accepts(walker.current())) walker.skip_rest_below(study.problem.size());
      if (--most == 0) walker.skip_rest_below(0);
    });
  } catch (const SpaceTooLarge&) {
    return;
  }
}

std::optional<Variant> baseline_of(const Study& study, const Value::List& problem, const DeviceInfo& device) {
  if (!study.baseline) return std::nullopt;
  const auto& [parameters, memory, work_group] = *study.baseline;
  Study narrowed = study;
  for (std::size_t i = 0; i < problem.size(); ++i) narrowed.problem[i].values = {{problem[i], study.file_name}};
  for (const auto& [name, value] : parameters)
    std::ranges::find(narrowed.parameters, name, &Axis::name)->values = {value};
  if (memory) narrowed.memory = {*memory};
  if (!work_group.empty()) narrowed.work_group = {.shapes = {work_group}};
  std::optional<Variant> first;
  const auto take = [&](const Variant& variant) {
    first = variant;
    return false;
  };
  visit_variants(narrowed, device, take);
  narrowed.constraints.clear();
  if (!first) visit_variants(narrowed, device, take);
  return first;
}

NamedValues parameters_of(const Study& study, const Variant& variant) {
  if (study.rivals.empty()) return named(study.parameters, variant.parameters);
  const Study& own = study.rivals.at(variant.rival);
  NamedValues all{{rival_axis, Value(own.name)}};
  for (const Study& rival : study.rivals) {
    for (const Axis& axis : rival.parameters) {
      const std::size_t place = std::ranges::find(own.parameters, axis.name, &Axis::name) - own.parameters.begin();
      if (std::ranges::count(all, axis.name, &NamedValues::value_type::first) == 0)
        all.emplace_back(axis.name, place < own.parameters.size() ? variant.parameters[place] : Value(""));
    }
  }
  return all;
}

NamedValues named(const std::vector<Axis>& axes, const Value::List& values) {
  NamedValues pairs;
  for (std::size_t i = 0; i < axes.size(); ++i) pairs.emplace_back(axes[i].name, values.at(i));
  return pairs;
}

}  // namespace warpsweep
