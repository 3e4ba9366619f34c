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
std::size_t check_let(const Study& study, const std::string& name, std::map<std::string, std::size_t>& depths) {
  const Expression* expression = find_let(study, name);
  if (!expression) return 0;
  const auto [known, is_new] = depths.emplace(name, 0);
  if (!is_new && known->second == 0)
    throw LocatedError(expression->where(), fmt::format("'{}' depends on itself", name));
  if (!is_new) return known->second;
  std::size_t deepest = 0;
  for (const std::string& used : expression->names()) deepest = std::max(deepest, check_let(study, used, depths));
  known->second = deepest + expression->tree().root.depth;
  if (known->second > limits::expression_depth) {
    throw LocatedError(
        expression->where(),
        fmt::format("with the lets it uses, the expression is deeper than the limit of {}", limits::expression_depth));
  }
  return known->second;
}

std::set<std::string> visible_names(const Study& study) {
  std::set<std::string> names{"WG_X", "WG_Y", "WG_Z", "memory"};
  const auto declare = [&](const std::string& name) {
    if (!names.insert(name).second)
      throw LocatedError(study.file_name, fmt::format("the name '{}' is already taken", name));
  };
  if (study.program) declare("dir");
  for (const Axis& axis : study.problem) declare(axis.name);
  for (const Axis& axis : study.parameters) declare(axis.name);
  for (const auto& [name, expression] : study.lets) declare(name);
  std::set<std::string> loop_variables;
  for (const auto* steps : {&study.steps, &study.verify.steps}) {
    for (const StepSpec* step : with_nested(*steps)) {
      if (step->loop && loop_variables.insert(step->loop->name).second) declare(step->loop->name);
    }
  }
  for (const auto& [name, value] : device_facts({})) names.insert(name);
  for (const auto& [name, value] : study.verify.parameters) names.insert(name);
  for (const auto& [name, spec] : buffer_specs(study.arguments)) names.insert(name + ".pitch");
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

void check_program_names(const Study& study, const ProgramSpec& program) {
  const auto has_shape = [](const std::set<std::string>& names) {
    return names.contains("WG_X") || names.contains("WG_Y") || names.contains("WG_Z");
  };
  const WorkGroupAxis& shapes = study.work_group;
  if ((shapes.shapes.size() > 1 || !shapes.product.empty()) && !has_shape(names_read(study, plan_expressions(study))))
    throw LocatedError(study.file_name, "the program is not told the work-group; put {WG_X} in one of its commands");
  if (program.build.empty()) return;
  std::vector<const Expression*> build;
  build.reserve(program.build.size() + program.environment.size());
  for (const Expression& word : program.build) build.push_back(&word);
  for (const auto& [name, value] : program.environment) build.push_back(&value);
  const std::set<std::string> read = names_read(study, build);
  const auto is_read = [&](const Axis& axis) { return read.contains(axis.name); };
  if (!read.contains("dir") && (has_shape(read) || std::ranges::any_of(study.problem, is_read) ||
                                std::ranges::any_of(study.parameters, is_read)))
    throw LocatedError(program.build.front().where(),
                       "the variants would overwrite each other's build; have it write into {dir}");
}

}  // namespace

void check_lets(const Study& study) {
  std::map<std::string, std::size_t> depths;
  for (const auto& [name, expression] : study.lets) check_let(study, name, depths);
}

void check_names(const Study& study) {
  std::set<std::string> names = visible_names(study);
  std::vector<const Expression*> expressions = variant_expressions(study);
  for (const auto& [name, expression] : study.lets) expressions.push_back(&expression);
  check_known(space_expressions(study), names);
  check_known(expressions, names);

  names.insert("median_us");
  for (const auto& [name, spec] : buffer_specs(study.arguments))
    names.insert({name + ".min", name + ".mean", name + ".max"});
  for (const MetricSpec& metric : study.metrics) check_known({&metric.value}, names);

  check_lets(study);

  if (study.program) check_program_names(study, *study.program);
  for (const auto& [name, expression] : study.lets) check_compared_words(study, expression);
  for (const Expression* expression : used_expressions(study)) check_compared_words(study, *expression);
}

}  // namespace warpsweep
