#include "report/dispatch_rules.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "study/model/name_usage.h"
#include "study/resolve/variant_space.h"
#include "study/saved_rules.h"

namespace warpsweep {
namespace {

Scope scope_of_row(const Recipe& recipe, const Row& row, const DeviceInfo* device, const NamedValues& axes) {
  Scope scope = recipe_scope(recipe, device);
  enter_variant(scope, recipe, {.work_group = row.work_group});
  scope.set("memory", Value(row.memory));
  for (const auto& [name, value] : axes) scope.set(name, value);
  // A row lists the parameters of all rivals, and another's may be named like this one's `let`.
  for (const auto& [name, value] : row.parameters) {
    if (!find_let(recipe, name)) scope.set(name, value);
  }
  return scope;
}

}  // namespace

DispatchRules::DispatchRules(const std::vector<Results>& results) {
  for (const Results& each : results) {
    std::set<std::string> known;
    for (const StudyRecord& study : each.studies) {
      if (study.config_json.empty()) continue;
      known.insert(study.name);
      studies_[study.name].emplace(study.config_json,
                                   read_saved_rules(study.config_json, "the saved config of " + study.name));
    }
    for (const Row& row : each.rows) {
      if (!known.contains(row.study))
        throw InputError(fmt::format("the result is damaged: it holds no config for {}", row.study));
    }
  }
}

std::vector<const Recipe*> DispatchRules::rules_of(const Row& row) const {
  std::vector<const Recipe*> all;
  for (const auto& [config, study] : studies_.at(row.study)) {
    const auto own = std::ranges::find_if(study.recipes, [&, has_rivals = study.has_rivals()](const Recipe& each) {
      return !has_rivals || std::ranges::count(row.parameters, NamedValues::value_type(rival_axis, each.name)) > 0;
    });
    if (own != study.recipes.end()) all.push_back(&*own);
  }
  if (all.empty()) throw InputError(fmt::format("the result is damaged: a row of {} names no rival of it", row.study));
  return all;
}

bool DispatchRules::allow(const Row& row, const DeviceInfo* device) const {
  return !row.is_baseline || std::ranges::all_of(rules_of(row), [&](const Recipe* recipe) {
    Scope scope = scope_of_row(*recipe, row, device, row.problem);
    try {
      return std::ranges::all_of(recipe->constraints, [&](const Expression& rule) { return scope.holds(rule); });
    } catch (const InputError&) {
      return false;
    }
  });
}

std::optional<std::string> DispatchRules::in_c(const Row& row, const DeviceInfo* device, const NamedValues& axes,
                                               const std::map<std::string, CNumber>& unknowns) const {
  std::set<std::string> conditions;
  for (const Recipe* recipe : rules_of(row)) {
    Scope scope = scope_of_row(*recipe, row, device, axes);
    const auto condition = c_condition(*recipe, scope, unknowns);
    if (!condition) return std::nullopt;
    conditions.insert(*condition);
  }
  return fmt::to_string(fmt::join(conditions, " && "));
}

}  // namespace warpsweep
