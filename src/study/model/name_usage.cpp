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

const Expression* find_let(const Study& study, const std::string& name) {
  const auto found = std::ranges::find(study.lets, name, &NamedExpressions::value_type::first);
  return found == study.lets.end() ? nullptr : &found->second;
}

std::vector<const Expression*> space_expressions(const Study& study) {
  ExpressionList list;
  list.add(study.problem, study.parameters, study.work_group.shapes, study.work_group.product, study.constraints);
  if (study.baseline) list.add(study.baseline->parameters, study.baseline->work_group);
  return list.all;
}

std::vector<const Expression*> plan_expressions(const Study& study) {
  ExpressionList list;
  list.add(study.defines, study.arguments, study.steps, study.program, study.code.max_registers,
           study.code.launch_bounds);
  for (const auto& [backend, options] : study.code.options) list.add(options);
  return list.all;
}

std::vector<const Expression*> variant_expressions(const Study& study) {
  ExpressionList list{plan_expressions(study)};
  list.add(study.skips, study.bytes, study.flops);
  list.add(study.verify.steps, study.verify.work_group, study.verify.parameters, study.verify.expected);
  return list.all;
}

std::vector<const Expression*> used_expressions(const Study& study) {
  ExpressionList list{space_expressions(study)};
  std::ranges::copy(variant_expressions(study), std::back_inserter(list.all));
  list.add(study.metrics);
  return list.all;
}

std::set<std::string> declared_names(const Study& study) {
  std::set<std::string> names;
  for (const Axis& axis : study.problem) names.insert(axis.name);
  for (const Axis& axis : study.parameters) names.insert(axis.name);
  for (const auto& [name, expression] : study.lets) names.insert(name);
  return names;
}

std::set<std::string> names_read(const Study& study, const std::vector<const Expression*>& expressions) {
  std::set<std::string> names;
  for (std::vector<const Expression*> unread = expressions; !unread.empty();) {
    const Expression* expression = unread.back();
    unread.pop_back();
    for (const std::string& name : expression->names()) {
      const Expression* let = names.insert(name).second ? find_let(study, name) : nullptr;
      if (let) unread.push_back(let);
    }
  }
  return names;
}

}  // namespace warpsweep
