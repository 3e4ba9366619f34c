#include "study/resolve/space_walker.h"

#include <algorithm>
#include <utility>

#include "base/enum_names.h"
#include "base/interrupt.h"
#include "study/expression/integer_shortcut.h"
#include "study/expression/operators.h"
#include "study/model/memory_names.h"
#include "study/model/name_usage.h"

namespace warpsweep {
namespace {

Value as_value_of(const Axis& axis, const Value& value) {
  return axis.is_real && value.is_integer() ? Value(value.real()) : value;
}

}  // namespace

SpaceWalker::SpaceWalker(const Recipe& recipe, const DeviceInfo* device)
    : recipe_(recipe), scope_(recipe_scope(recipe, device)) {
  for (const Space space : recipe.memory) memory_.values.emplace_back(Value(name_of(space)), "memory");
  if (recipe.memory.empty()) memory_.values.emplace_back(Value("global"), "memory");
  for (const Axis& axis : recipe.problem) add_level(axis, false);
  for (const Axis& axis : recipe.parameters) add_level(axis, false);
  add_level(memory_, false);
  for (const Axis& axis : recipe.work_group.product) add_level(axis, true);
  if (recipe.work_group.product.empty()) add_shape_level();
  for (const Expression& constraint : recipe.constraints) {
    levels_[std::max<std::size_t>(levels_needed({&constraint}), 1) - 1].constraints.push_back(scope_.bind(constraint));
  }
}

SpaceWalker::Level& SpaceWalker::enter(std::size_t depth) {
  throw_if_interrupted();
  Level& level = levels_[depth];
  const std::uint64_t moves_above = level.levels_read > 0 ? levels_[level.levels_read - 1].moves : 1;
  if (std::exchange(level.chosen_at, moves_above) != moves_above) choose(level);
  return level;
}

void SpaceWalker::spend_tries(std::uint64_t tries) {
  if (tries > tries_left_) throw SpaceTooLarge(recipe_, "combinations to try", limits::combinations_tried);
  tries_left_ -= tries;
}

bool SpaceWalker::passes_with(Level& level, const Value::List& choice) {
  ++level.moves;
  for (std::size_t i = 0; i < choice.size(); ++i) scope_.set(*level.slots[i], choice[i]);
  return std::ranges::all_of(level.constraints, [&](const Scope::Bound& constraint) {
    const auto quick = holds_on_integers(constraint);
    return quick ? *quick : scope_.evaluate(constraint).truthy();
  });
}

void SpaceWalker::walk(const std::function<void()>& visit, std::size_t depth, std::size_t end) {
  if (depth == end) return visit();
  Level& level = enter(depth);
  spend_tries(level.choices.size());
  for (const Value::List& choice : level.choices) {
    open_levels_ = SIZE_MAX;
    if (passes_with(level, choice)) walk(visit, depth + 1, end);
    if (depth >= open_levels_) return;
  }
}

bool SpaceWalker::draw(std::mt19937_64& random, std::size_t breadth, std::size_t depth) {
  if (depth == levels_.size()) return true;
  Level& level = enter(depth);
  spend_tries(1);
  if (level.choices.empty()) return false;
  const std::size_t first = random() % level.choices.size();
  for (std::size_t i = 0; i < std::min(breadth, level.choices.size()); ++i) {
    spend_tries(1);
    if (passes_with(level, level.choices[(first + i) % level.choices.size()]) && draw(random, breadth, depth + 1))
      return true;
  }
  return false;
}

double SpaceWalker::guess_tries(std::mt19937_64& random) {
  double tries = 0;
  double paths = 1;
  for (std::size_t depth = 0; depth < levels_.size(); ++depth) {
    Level& level = enter(depth);
    paths *= static_cast<double>(level.choices.size());
    tries += paths;
    if (level.choices.empty() || !passes_with(level, level.choices[random() % level.choices.size()])) break;
  }
  return tries;
}

Variant SpaceWalker::current() {
  const auto value_of = [&](const std::string& name) { return scope_.slot(name).value.value_or(Value()); };
  Variant variant{.memory = parse_space(value_of("memory").text())};
  for (const Axis& axis : recipe_.problem) variant.problem.push_back(value_of(axis.name));
  for (const Axis& axis : recipe_.parameters) variant.parameters.push_back(value_of(axis.name));
  for (std::size_t i = 0; i < shape_names.size(); ++i)
    variant.work_group.sizes.at(i) = value_of(shape_names.at(i)).integer();
  return variant;
}

std::optional<double> SpaceWalker::plain_product() {
  double product = 1;
  for (Level& level : levels_) {
    if (level.levels_read > 0 || !level.constraints.empty()) return std::nullopt;
    choose(level);
    product *= static_cast<double>(level.choices.size());
  }
  return product;
}

std::size_t SpaceWalker::levels_needed(const std::vector<const Expression*>& expressions) const {
  std::size_t needed = 0;
  for (const std::string& name : names_read(recipe_, expressions)) {
    if (level_counts_.contains(name)) needed = std::max(needed, level_counts_.at(name));
  }
  return needed;
}

void SpaceWalker::add_level(const Axis& axis, bool holds_sizes) {
  std::vector<const Expression*> expressions;
  for (const Expression& value : axis.values) {
    if (!value.names().empty()) expressions.push_back(&value);
  }
  levels_.push_back({&axis, holds_sizes, levels_needed(expressions), {&scope_.slot(axis.name)}});
  level_counts_[axis.name] = levels_.size();
}

void SpaceWalker::add_shape_level() {
  std::vector<const Expression*> expressions;
  for (const auto& shape : recipe_.work_group.shapes) {
    for (const Expression& size : shape) expressions.push_back(&size);
  }
  Level& level = levels_.emplace_back(Level{nullptr, true, levels_needed(expressions)});
  for (const char* name : shape_names) {
    level.slots.push_back(&scope_.slot(name));
    level_counts_[name] = levels_.size();
  }
}

void SpaceWalker::choose(Level& level) {
  level.choices.clear();
  std::set<std::string> seen;
  const auto offer = [&](const Value::List& choice) {
    throw_if_interrupted();
    if (seen.insert(Value(choice).display()).second) level.choices.push_back(choice);
  };
  const auto values_of = [&](const Expression& expression) {
    const Value result = scope_.evaluate(expression);
    return result.is_list() ? result.list() : Value::List{result};
  };
  const auto size_of = [&](const Value& value, const Expression& origin) {
    return Value(scope_.integer(Expression(value, origin.where()), 1));
  };
  if (!level.axis) {
    for (const auto& shape : recipe_.work_group.shapes) {
      Value::List sizes(shape_names.size(), Value(std::int64_t{1}));
      for (std::size_t i = 1; i < shape.size(); ++i) sizes[i] = Value(scope_.integer(shape[i], 1));
      const bool is_list = shape.size() == 1 && scope_.evaluate(shape[0]).is_list();
      for (const Value& width : is_list ? values_of(shape[0]) : Value::List{Value(scope_.integer(shape[0], 1))}) {
        sizes[0] = size_of(width, shape[0]);
        offer(sizes);
      }
    }
    return;
  }
  for (const Expression& expression : level.axis->values) {
    for (const Value& value : values_of(expression)) {
      offer({level.holds_sizes ? size_of(value, expression) : as_value_of(*level.axis, value)});
    }
    located(expression.where(), [&] { check_list_size(level.choices.size()); });
  }
}

}  // namespace warpsweep
