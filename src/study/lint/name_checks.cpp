#include "study/lint/name_checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/size_limits.h"
#include "base/text.h"
#include "study/lint/word_checks.h"
#include "study/model/device_facts.h"
#include "study/model/name_usage.h"

namespace warpsweep {
namespace {

// Returns the depth of the let's expression with the lets it uses put in, which is how deep evaluating it goes.
std::size_t check_let(const Recipe& recipe, const std::string& name, std::map<std::string, std::size_t>& depths) {
  const Expression* expression = find_let(recipe, name);
  if (!expression) return 0;
  const auto [known, is_new] = depths.emplace(name, 0);
  if (!is_new && known->second == 0)
    throw LocatedError(expression->where(), fmt::format("'{}' depends on itself", name));
  if (!is_new) return known->second;
  std::size_t deepest = 0;
  for (const std::string& used : expression->names()) deepest = std::max(deepest, check_let(recipe, used, depths));
  known->second = deepest + expression->tree().root.depth;
  if (known->second > limits::expression_depth) {
    throw LocatedError(
        expression->where(),
        fmt::format("with the lets it uses, the expression is deeper than the limit of {}", limits::expression_depth));
  }
  return known->second;
}

std::set<std::string> visible_names(const Recipe& recipe) {
  std::set<std::string> names{"WG_X", "WG_Y", "WG_Z", "memory"};
  const auto declare = [&](const std::string& name) {
    if (!names.insert(name).second)
      throw LocatedError(recipe.file_name, fmt::format("the name '{}' is already taken", name));
  };
  if (recipe.program) declare("dir");
  for (const Axis& axis : recipe.problem) declare(axis.name);
  for (const Axis& axis : recipe.parameters) declare(axis.name);
  for (const auto& [name, expression] : recipe.lets) declare(name);
  std::set<std::string> loop_variables;
  for (const auto* steps : {&recipe.steps, &recipe.verify.steps}) {
    for (const StepSpec* step : with_nested(*steps)) {
      if (step->loop && loop_variables.insert(step->loop->name).second) declare(step->loop->name);
    }
  }
  for (const auto& [name, value] : device_facts({})) names.insert(name);
  for (const auto& [name, value] : recipe.verify.parameters) names.insert(name);
  for (const auto& [name, spec] : buffer_specs(recipe.arguments)) names.insert(name + ".pitch");
  return names;
}

void check_known(const std::vector<const Expression*>& expressions, const std::set<std::string>& names) {
  for (const Expression* expression : expressions) {
    for (const std::string& name : expression->names()) {
      if (names.contains(name)) continue;
      std::vector<std::string> valid;
      std::ranges::copy_if(names, std::back_inserter(valid), [&](const std::string& candidate) {
        return candidate.starts_with("device.") == name.starts_with("dev");
      });
      throw LocatedError(expression->where(), unknown_name("name", name, valid));
    }
  }
}

void check_program_names(const Recipe& recipe, const ProgramSpec& program) {
  const auto has_shape = [](const std::set<std::string>& names) {
    return names.contains("WG_X") || names.contains("WG_Y") || names.contains("WG_Z");
  };
  const WorkGroupAxis& shapes = recipe.work_group;
  if ((shapes.shapes.size() > 1 || !shapes.product.empty()) && !has_shape(names_read(recipe, plan_expressions(recipe))))
    throw LocatedError(recipe.file_name, "the program is not told the work-group; put {WG_X} in one of its commands");
  if (program.build.empty()) return;
  std::vector<const Expression*> build;
  build.reserve(program.build.size() + program.environment.size());
  for (const Expression& word : program.build) build.push_back(&word);
  for (const auto& [name, value] : program.environment) build.push_back(&value);
  const std::set<std::string> read = names_read(recipe, build);
  const auto is_read = [&](const Axis& axis) { return read.contains(axis.name); };
  if (!read.contains("dir") && (has_shape(read) || std::ranges::any_of(recipe.problem, is_read) ||
                                std::ranges::any_of(recipe.parameters, is_read)))
    throw LocatedError(program.build.front().where(),
                       "the variants would overwrite each other's build; have it write into {dir}");
}

}  // namespace

void check_lets(const Recipe& recipe) {
  std::map<std::string, std::size_t> depths;
  for (const auto& [name, expression] : recipe.lets) check_let(recipe, name, depths);
}

void check_names(const Recipe& recipe) {
  std::set<std::string> names = visible_names(recipe);
  std::vector<const Expression*> expressions = variant_expressions(recipe);
  for (const auto& [name, expression] : recipe.lets) expressions.push_back(&expression);
  check_known(space_expressions(recipe), names);
  check_known(expressions, names);

  names.insert("median_us");
  for (const auto& [name, spec] : buffer_specs(recipe.arguments))
    names.insert({name + ".min", name + ".mean", name + ".max"});
  for (const MetricSpec& metric : recipe.metrics) check_known({&metric.value}, names);

  check_lets(recipe);

  if (recipe.program) check_program_names(recipe, *recipe.program);
  for (const auto& [name, expression] : recipe.lets) check_compared_words(recipe, expression);
  for (const Expression* expression : used_expressions(recipe)) check_compared_words(recipe, *expression);
}

}  // namespace warpsweep
