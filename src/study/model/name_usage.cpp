#include "study/model/name_usage.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpsweep {
namespace {

struct ExpressionList {
  std::vector<const Expression*> all;

  void add(const Expression& expression) { all.push_back(&expression); }
  void add(const std::pair<std::string, Expression>& named) { add(named.second); }
  void add(const Axis& axis) { add(axis.values); }
  void add(const FillSpec& fill) { add(fill.operands); }
  void add(const ProgramSpec& program) { add(program.build, program.run, program.environment, program.output); }
  void add(const SkipRule& rule) { add(rule.when); }
  void add(const MetricSpec& metric) { add(metric.value); }
  void add(const ArgumentSpec& a) {
    add(a.type, a.value, a.extent, a.pitch, a.fill, a.space, a.when, a.fields, a.box, a.swizzle);
  }
  void add(const LaunchSpec& launch) {
    add(launch.kernel, launch.work_group, launch.grid, launch.shared_bytes, launch.waves, launch.cooperative,
        launch.cluster, launch.global_offset);
  }
  void add(const StepSpec& s) { add(s.when, s.queue, s.launch, s.offset, s.count, s.loop, s.steps); }

  template <class Item>
  void add(const std::optional<Item>& item) {
    if (item) add(*item);
  }
  template <class Item>
  void add(const std::vector<Item>& items) {
    for (const Item& item : items) add(item);
  }
  template <class... Items>
    requires(sizeof...(Items) > 1)
  void add(const Items&... items) {
    (add(items), ...);
  }
};

}  // namespace

const Expression* find_let(const Recipe& recipe, const std::string& name) {
  const auto found = std::ranges::find(recipe.lets, name, &NamedExpressions::value_type::first);
  return found == recipe.lets.end() ? nullptr : &found->second;
}

std::vector<const Expression*> space_expressions(const Recipe& recipe) {
  ExpressionList list;
  list.add(recipe.problem, recipe.parameters, recipe.work_group.shapes, recipe.work_group.product, recipe.constraints);
  if (recipe.baseline) list.add(recipe.baseline->parameters, recipe.baseline->work_group);
  return list.all;
}

std::vector<const Expression*> plan_expressions(const Recipe& recipe) {
  ExpressionList list;
  list.add(recipe.defines, recipe.arguments, recipe.steps, recipe.program, recipe.code.max_registers,
           recipe.code.launch_bounds);
  for (const auto& [backend, options] : recipe.code.options) list.add(options);
  return list.all;
}

std::vector<const Expression*> variant_expressions(const Recipe& recipe) {
  ExpressionList list{plan_expressions(recipe)};
  list.add(recipe.skips, recipe.bytes, recipe.flops);
  list.add(recipe.verify.steps, recipe.verify.work_group, recipe.verify.parameters, recipe.verify.expected);
  return list.all;
}

std::vector<const Expression*> used_expressions(const Recipe& recipe) {
  ExpressionList list{space_expressions(recipe)};
  std::ranges::copy(variant_expressions(recipe), std::back_inserter(list.all));
  list.add(recipe.metrics);
  return list.all;
}

std::set<std::string> declared_names(const Recipe& recipe) {
  std::set<std::string> names;
  for (const Axis& axis : recipe.problem) names.insert(axis.name);
  for (const Axis& axis : recipe.parameters) names.insert(axis.name);
  for (const auto& [name, expression] : recipe.lets) names.insert(name);
  return names;
}

std::set<std::string> names_read(const Recipe& recipe, const std::vector<const Expression*>& expressions) {
  std::set<std::string> names;
  for (std::vector<const Expression*> unread = expressions; !unread.empty();) {
    const Expression* expression = unread.back();
    unread.pop_back();
    for (const std::string& name : expression->names()) {
      const Expression* let = names.insert(name).second ? find_let(recipe, name) : nullptr;
      if (let) unread.push_back(let);
    }
  }
  return names;
}

}  // namespace warpsweep
