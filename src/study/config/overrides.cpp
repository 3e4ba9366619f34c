#include "study/config/overrides.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/enum_names.h"
#include "study/config/axis_reader.h"
#include "study/expression/blank.h"
#include "study/lint/memory_axis.h"
#include "study/lint/name_checks.h"
#include "study/model/name_usage.h"

namespace warpsweep {
namespace {

std::vector<Recipe*> recipes_of(std::vector<Study>& studies) {
  std::vector<Recipe*> all;
  for (Study& study : studies) {
    for (Recipe& recipe : study.recipes) all.push_back(&recipe);
  }
  return all;
}

void override_axis(std::vector<Study>& studies, const std::string& name, const std::vector<std::string>& values) {
  const std::string where = "--set " + name;
  if (std::ranges::any_of(values, &std::string::empty)) throw LocatedError(where, "a value is missing");
  std::set<std::string> axis_names;
  for (Recipe* recipe : recipes_of(studies)) {
    std::set<std::string> known = declared_names(*recipe);
    known.erase(name);
    for (auto* axes : {&recipe->problem, &recipe->parameters}) {
      for (Axis& axis : *axes) {
        axis_names.insert(axis.name);
        if (axis.name != name) continue;
        axis.values.clear();
        for (const std::string& value : values) axis.values.push_back(axis_value(value, where, known));
      }
    }
  }
  if (!axis_names.contains(name) && name == rival_axis)
    throw LocatedError(where, "all rivals run, since the first is the reference; 'report --set' can pick among them");
  if (!axis_names.contains(name))
    throw LocatedError("--set", unknown_name("axis", name, {axis_names.begin(), axis_names.end()}));
}

// In a list of studies, each keeps the memory types that it has.
void override_memory(std::vector<Study>& studies, const std::vector<Space>& memory) {
  if (std::ranges::any_of(studies, &Study::has_rivals))
    throw LocatedError("--memory", "each rival has its own memory types; edit the config");
  if (studies.size() == 1) {
    if (const auto flaw = memory_axis_flaw(studies.front().first(), memory)) throw LocatedError("--memory", *flaw);
    studies.front().recipes.front().memory = memory;
    return;
  }
  std::set<Space> used;
  for (Recipe* recipe : recipes_of(studies)) {
    if (recipe->memory.empty()) recipe->memory = {Space::global};
    std::erase_if(recipe->memory, [&](Space space) { return std::ranges::find(memory, space) == memory.end(); });
    used.insert(recipe->memory.begin(), recipe->memory.end());
  }
  for (const Space space : memory) {
    if (!used.contains(space))
      throw LocatedError("--memory", fmt::format("none of these studies has the memory type {}", name_of(space)));
  }
  std::erase_if(studies, [](const Study& study) { return study.first().memory.empty(); });
}

// Only now, since --set may fill them in.
void refuse_blank_axes(const Recipe& recipe) {
  for (const auto* axes : {&recipe.problem, &recipe.parameters}) {
    for (const Axis& axis : *axes) {
      for (const Expression& value : axis.values) {
        if (value.tree().root.constant == Value(blank_mark)) throw blank_error(value.where());
      }
    }
  }
}

}  // namespace

bool Overrides::has_auto_shapes() const {
  return work_groups.size() == 1 && lowercase(trimmed(work_groups[0])) == "auto";
}

std::vector<std::string> comma_separated(const std::vector<std::string>& lists) {
  std::vector<std::string> values;
  for (const std::string& list : lists) {
    std::ptrdiff_t open_brackets = 0;
    bool is_quoted = false;
    for (const std::string& part : split(list, ',')) {
      if (open_brackets > 0 || is_quoted) {
        values.back() += "," + part;
      } else {
        values.push_back(trimmed(part));
      }
      open_brackets += std::ranges::count(part, '(') + std::ranges::count(part, '[') - std::ranges::count(part, ')') -
                       std::ranges::count(part, ']');
      is_quoted = values.back().starts_with('\'') && std::ranges::count(values.back(), '\'') % 2 == 1;
    }
  }
  return values;
}

std::map<std::string, std::vector<std::string>> axis_values_of(const std::vector<std::string>& sets) {
  std::map<std::string, std::vector<std::string>> values;
  for (const std::string& set : sets) {
    const std::size_t equals = set.find('=');
    if (equals == std::string::npos)
      throw LocatedError("--set", fmt::format("'{}' is not of the form NAME=V1,V2", set));
    std::ranges::copy(comma_separated({set.substr(equals + 1)}),
                      std::back_inserter(values[trimmed(set.substr(0, equals))]));
  }
  return values;
}

void apply_overrides(std::vector<Study>& studies, const Overrides& overrides) {
  if (!overrides.memory.empty()) {
    override_memory(studies, located("--memory", [&] { return parse_memory_axis(comma_separated(overrides.memory)); }));
  }
  for (const auto& [name, values] : axis_values_of(overrides.sets)) override_axis(studies, name, values);

  WorkGroupAxis shapes;
  if (!overrides.has_auto_shapes()) {
    for (const std::string& shape : comma_separated(overrides.work_groups))
      shapes.shapes.push_back(shape_sizes(shape, "--work-group"));
  }
  for (Recipe* recipe : recipes_of(studies)) {
    if (overrides.has_auto_shapes()) recipe->work_group = auto_work_groups(grid_dimensions(recipe->steps));
    if (!shapes.shapes.empty()) recipe->work_group = shapes;
    recipe->cache = overrides.cache.value_or(recipe->cache);
    check_names(*recipe);
    refuse_blank_axes(*recipe);
  }
}

}  // namespace warpsweep
