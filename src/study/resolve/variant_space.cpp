#include "study/resolve/variant_space.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/enum_names.h"
#include "base/size_limits.h"
#include "study/expression/integer_shortcut.h"
#include "study/expression/operators.h"
#include "study/model/device_facts.h"
#include "study/model/memory_names.h"
#include "study/model/name_usage.h"

namespace warpsweep {
namespace {

constexpr std::array shape_names{"WG_X", "WG_Y", "WG_Z"};

class SpaceWalker {
 public:
  SpaceWalker(const Study& study, const DeviceInfo* device) : study_(study), scope_(study_scope(study, device)) {
    for (const Space space : study.memory) memory_.values.emplace_back(Value(name_of(space)), "memory");
    if (study.memory.empty()) memory_.values.emplace_back(Value("global"), "memory");
    for (const Axis& axis : study.problem) add_level(axis, false);
    for (const Axis& axis : study.parameters) add_level(axis, false);
    add_level(memory_, false);
    for (const Axis& axis : study.work_group.product) add_level(axis, true);
    if (study.work_group.product.empty()) add_shape_level();
    for (const Expression& constraint : study.constraints) {
      levels_[std::max<std::size_t>(levels_needed({&constraint}), 1) - 1].constraints.push_back(
          scope_.bind(constraint));
    }
  }

  template <class Visit>
  void walk(const Visit& visit, std::size_t depth = 0) {
    if (depth == levels_.size()) return visit();
    Level& level = levels_[depth];
    const std::uint64_t moves_above = level.levels_read > 0 ? levels_[level.levels_read - 1].moves : 1;
    if (std::exchange(level.chosen_at, moves_above) != moves_above) choose(level);
    tried_ += level.choices.size();
    if (tried_ > limits::combinations_tried) {
      throw LocatedError(study_.file_name,
                         fmt::format("more combinations to try than the limit of {}", limits::combinations_tried));
    }
    for (const Value::List& choice : level.choices) {
      ++level.moves;
      open_levels_ = SIZE_MAX;
      for (std::size_t i = 0; i < choice.size(); ++i) scope_.set(*level.slots[i], choice[i]);
      const auto holds = [&](const Scope::Bound& constraint) {
        const auto quick = holds_on_integers(constraint);
        return quick ? *quick : scope_.evaluate(constraint).truthy();
      };
      if (std::ranges::all_of(level.constraints, holds)) walk(visit, depth + 1);
      if (depth >= open_levels_) return;
    }
  }

  // For a visit to call: the walk goes on with the next choice of the first `levels` axes.
  void skip_rest_below(std::size_t levels) { open_levels_ = levels; }

  Variant current() {
    const auto value_of = [&](const std::string& name) { return scope_.slot(name).value.value_or(Value()); };
    Variant variant{.memory = parse_space(value_of("memory").text())};
    for (const Axis& axis : study_.problem) variant.problem.push_back(value_of(axis.name));
    for (const Axis& axis : study_.parameters) variant.parameters.push_back(value_of(axis.name));
    for (std::size_t i = 0; i < shape_names.size(); ++i)
      variant.work_group.sizes.at(i) = value_of(shape_names.at(i)).integer();
    return variant;
  }

  // Every combination's count, where no constraint or dependent axis makes it worth walking.
  std::optional<double> plain_product() {
    double product = 1;
    for (Level& level : levels_) {
      if (level.levels_read > 0 || !level.constraints.empty()) return std::nullopt;
      choose(level);
      product *= static_cast<double>(level.choices.size());
    }
    return product;
  }

 private:
  // One axis, or the listed shapes, which set three names at once.
  struct Level {
    const Axis* axis = nullptr;
    bool holds_sizes = false;
    std::size_t levels_read = 0;  // Its choices change only when the last of these moves.
    std::vector<Scope::Slot*> slots;
    std::vector<Value::List> choices;
    std::vector<Scope::Bound> constraints;
    std::uint64_t moves = 0;
    std::uint64_t chosen_at = 0;
  };

  std::size_t levels_needed(const std::vector<const Expression*>& expressions) const {
    std::size_t needed = 0;
    for (const std::string& name : names_read(study_, expressions)) {
      if (level_counts_.contains(name)) needed = std::max(needed, level_counts_.at(name));
    }
    return needed;
  }

  void add_level(const Axis& axis, bool holds_sizes) {
    std::vector<const Expression*> expressions;
    for (const Expression& value : axis.values) {
      if (!value.names().empty()) expressions.push_back(&value);
    }
    levels_.push_back({&axis, holds_sizes, levels_needed(expressions), {&scope_.slot(axis.name)}});
    level_counts_[axis.name] = levels_.size();
  }

  void add_shape_level() {
    std::vector<const Expression*> expressions;
    for (const auto& shape : study_.work_group.shapes) {
      for (const Expression& size : shape) expressions.push_back(&size);
    }
    Level& level = levels_.emplace_back(Level{nullptr, true, levels_needed(expressions)});
    for (const char* name : shape_names) {
      level.slots.push_back(&scope_.slot(name));
      level_counts_[name] = levels_.size();
    }
  }

  void choose(Level& level) {
    level.choices.clear();
    std::set<std::string> seen;
    const auto offer = [&](const Value::List& choice) {
      if (seen.insert(Value(choice).display()).second) level.choices.push_back(choice);
    };
    if (!level.axis) {
      for (const auto& shape : study_.work_group.shapes) {
        Value::List sizes(shape_names.size(), Value(std::int64_t{1}));
        for (std::size_t i = 0; i < shape.size(); ++i) sizes[i] = Value(scope_.integer(shape[i], 1));
        offer(sizes);
      }
      return;
    }
    for (const Expression& expression : level.axis->values) {
      const Value result = scope_.evaluate(expression);
      for (const Value& value : result.is_list() ? result.list() : Value::List{result}) {
        offer({level.holds_sizes ? Value(scope_.integer(Expression(value, expression.where()), 1)) : value});
      }
      located(expression.where(), [&] { check_list_size(level.choices.size()); });
    }
  }

  const Study& study_;
  Scope scope_;
  Axis memory_{"memory"};
  std::vector<Level> levels_;
  std::map<std::string, std::size_t> level_counts_;  // How many levels must be set before a name has its value.
  std::uint64_t tried_ = 0;
  std::size_t open_levels_ = SIZE_MAX;
};

}  // namespace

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

bool space_needs_device(const Study& study) { return reads_device(study, space_expressions(study)); }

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
    if (++count <= limits::variants) return;
    throw LocatedError(study.file_name,
                       fmt::format("more variants than the limit of {}; add constraints", limits::variants));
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

void offer_first_variants(const Study& study, const DeviceInfo& device, std::size_t most,
                          const std::function<bool(const Variant&)>& accepts) {
  SpaceWalker walker(study, &device);
  walker.walk([&] {
    if (accepts(walker.current())) walker.skip_rest_below(study.problem.size());
    if (--most == 0) walker.skip_rest_below(0);
  });
}

NamedValues named(const std::vector<Axis>& axes, const Value::List& values) {
  NamedValues pairs;
  for (std::size_t i = 0; i < axes.size(); ++i) pairs.emplace_back(axes[i].name, values.at(i));
  return pairs;
}

}  // namespace warpsweep
