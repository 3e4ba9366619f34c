#include "study/resolve/variant_space.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/enum_names.h"
#include "base/size_limits.h"
#include "study/model/device_facts.h"
#include "study/model/name_usage.h"
#include "study/resolve/space_walker.h"

namespace warpsweep {

SpaceTooLarge::SpaceTooLarge(const Recipe& recipe, std::string_view what, std::uint64_t limit)
    : LocatedError(recipe.file_name,
                   fmt::format("more {} than the limit of {}; add constraints, or measure a sample with --budget", what,
                               limit)) {}

Scope recipe_scope(const Recipe& recipe, const DeviceInfo* device) {
  Scope scope;
  for (const auto& [name, value] : device ? device_facts(*device) : NamedValues{}) scope.set(name, value);
  for (const auto& [name, expression] : recipe.lets) scope.define(name, expression);
  return scope;
}

void enter_variant(Scope& scope, const Recipe& recipe, const Variant& variant) {
  for (const auto& [name, value] : named(recipe.problem, variant.problem)) scope.set(name, value);
  for (const auto& [name, value] : named(recipe.parameters, variant.parameters)) scope.set(name, value);
  scope.set("memory", Value(name_of(variant.memory)));
  for (std::size_t i = 0; i < shape_names.size(); ++i) scope.set(shape_names.at(i), Value(variant.work_group[i]));
}

bool reads_device(const Recipe& recipe, const std::vector<const Expression*>& expressions) {
  return std::ranges::any_of(names_read(recipe, expressions),
                             [](const std::string& name) { return name.starts_with("device."); });
}

bool space_needs_device(const Recipe& recipe) { return reads_device(recipe, space_expressions(recipe)); }

std::uint64_t count_variants(const Recipe& recipe, const DeviceInfo* device) {
  SpaceWalker walker(recipe, device);
  if (const auto product = walker.plain_product()) {
    if (*product >= 0x1p53) throw LocatedError(recipe.file_name, "more combinations than the limit of 2^53");
    return static_cast<std::uint64_t>(*product);
  }
  std::uint64_t count = 0;
  walker.walk([&] { ++count; });
  return count;
}

std::vector<std::vector<Variant>> variants_by_problem(const Recipe& recipe, const DeviceInfo& device) {
  // Counting first keeps a refusal from costing memory.
  std::uint64_t count = 0;
  SpaceWalker(recipe, &device).walk([&] {
    if (++count > limits::variants) throw SpaceTooLarge(recipe, "variants", limits::variants);
  });
  std::vector<std::vector<Variant>> problems;
  SpaceWalker walker(recipe, &device);
  walker.walk([&] {
    Variant variant = walker.current();
    if (problems.empty() || problems.back().front().problem != variant.problem) problems.emplace_back();
    problems.back().push_back(std::move(variant));
  });
  return problems;
}

void visit_variants(const Recipe& recipe, const DeviceInfo& device, const std::function<bool(const Variant&)>& visit) {
  SpaceWalker walker(recipe, &device);
  walker.walk([&] {
    if (!visit(walker.current())) walker.skip_rest_below(0);
  });
}

void offer_first_variants(const Recipe& recipe, const DeviceInfo& device, std::size_t most,
                          const std::function<bool(const Variant&)>& accepts) {
  SpaceWalker walker(recipe, &device);
  walker.allow_tries(limits::combinations_tried / 10);
  try {
    walker.walk([&] {
      if (accepts(walker.current())) walker.skip_rest_below(recipe.problem.size());
      if (--most == 0) walker.skip_rest_below(0);
    });
  } catch (const SpaceTooLarge&) {
    return;
  }
}

std::optional<Variant> baseline_of(const Recipe& recipe, const Value::List& problem, const DeviceInfo& device) {
  if (!recipe.baseline) return std::nullopt;
  const auto& [parameters, memory, work_group] = *recipe.baseline;
  Recipe narrowed = recipe;
  for (std::size_t i = 0; i < problem.size(); ++i) narrowed.problem[i].values = {{problem[i], recipe.file_name}};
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
  const Recipe& own = study.recipes.at(variant.rival);
  if (!study.has_rivals()) return named(own.parameters, variant.parameters);
  NamedValues all{{rival_axis, Value(own.name)}};
  for (const Recipe& rival : study.recipes) {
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
