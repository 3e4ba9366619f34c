#include "study/expression/scope.h"

#include <fmt/format.h>

#include "base/interrupt.h"
#include "base/size_limits.h"
#include "study/expression/functions.h"
#include "study/expression/operators.h"

namespace warpsweep {

class Scope::Evaluator {
  using Kind = SyntaxNode::Kind;

 public:
  Evaluator(Scope& scope, const Bound& bound)
      : scope_(scope), bound_(bound), locals_(bound.expression->tree().locals) {}

  Value evaluate(const SyntaxNode& node) {
    spend(1);
    const auto& children = node.children;
    switch (node.kind) {
      case Kind::constant:
        return node.constant;
      case Kind::name:
        return read(node.slot);
      case Kind::local:
        return locals_[node.slot];
      case Kind::unary:
        return apply_unary(node.operators[0], evaluate(children[0]));
      case Kind::binary: {
        const Value left = evaluate(children[0]);
        return charged(apply_binary(node.operators[0], left, evaluate(children[1])));
      }
      case Kind::comparison:
        return Value(chain_holds(node));
      case Kind::logical_and:
      case Kind::logical_or:
        return short_circuit(node);
      case Kind::logical_not:
        return Value(!evaluate(children[0]).truthy());
      case Kind::conditional:
        return evaluate(children[evaluate(children[0]).truthy() ? 1 : 2]);
      case Kind::call:
        return call(node);
      case Kind::index:
        return item(each(node));
      case Kind::list:
        return flat_list(each(node));
      case Kind::comprehension:
        return comprehension(node);
      case Kind::interpolation:
        break;
    }
    std::string text;
    for (const Value& part : each(node)) text += part.display();
    return Value(std::move(text));
  }

 private:
  const Value& read(std::size_t index) {
    Slot& slot = *bound_.slots[index];
    if (slot.definition.expression && slot.computed_at != scope_.generation_) {
      slot.value = scope_.evaluate(slot.definition);
      slot.computed_at = scope_.generation_;
    }
    if (!slot.value)
      throw InputError(fmt::format("'{}' has no value at this point", bound_.expression->names()[index]));
    return *slot.value;
  }

  Value::List each(const SyntaxNode& node) {
    Value::List values;
    values.reserve(node.children.size());
    for (const SyntaxNode& child : node.children) values.push_back(evaluate(child));
    return values;
  }

  bool chain_holds(const SyntaxNode& node) {
    Value left = evaluate(node.children[0]);
    for (std::size_t i = 0; i < node.operators.size(); ++i) {
      Value right = charged(evaluate(node.children[i + 1]));
      if (!apply_comparison(node.operators[i], left, right)) return false;
      left = std::move(right);
    }
    return true;
  }

  Value short_circuit(const SyntaxNode& node) {
    Value value;
    for (const SyntaxNode& child : node.children) {
      value = evaluate(child);
      if (value.truthy() == (node.kind == Kind::logical_or)) break;
    }
    return value;
  }

  static Value item(const Value::List& operands) {
    const Value::List& items = list_of(operands[0]);
    const std::int64_t index = whole_number(operands[1]);
    if (index >= std::ssize(items) || index < -std::ssize(items)) {
      throw InputError(fmt::format("index {} is outside a list of {}", index, items.size()));
    }
    return items[index < 0 ? index + std::ssize(items) : index];
  }

  // One allowance for the whole expression, or nested comprehensions could run for years and fill the memory.
  void spend(std::uint64_t operations) {
    throw_if_interrupted();
    spent_ += operations;
    if (spent_ <= limits::operations) return;
    throw InputError(fmt::format("the expression takes more operations than the limit of {}", limits::operations));
  }

  Value charged(Value value) {
    if (value.is_text()) spend(value.text().size());
    if (value.is_list()) spend(4 * value.list().size());
    return value;
  }

  Value call(const SyntaxNode& node) {
    const Value::List arguments = each(node);
    for (const Value& argument : arguments) charged(argument);
    return charged(call_function(node.slot, arguments));
  }

  Value comprehension(const SyntaxNode& node) {
    const Value source = evaluate(node.children[0]);
    Value::List items;
    for (const Value& variable : list_of(source)) {
      locals_[node.slot] = variable;
      if (node.children.size() < 3 || evaluate(node.children[2]).truthy()) items.push_back(evaluate(node.children[1]));
    }
    return flat_list(std::move(items));
  }

  Scope& scope_;
  const Bound& bound_;
  Value::List locals_;
  std::uint64_t spent_ = 0;
};

Scope::Bound Scope::bind(const Expression& expression) {
  Bound bound{&expression};
  for (const std::string& name : expression.names()) bound.slots.push_back(&slot(name));
  return bound;
}

LocatedError Scope::explained(const Bound& bound, const std::string& problem) {
  const Expression& expression = *bound.expression;
  if (expression.tree().root.kind == SyntaxNode::Kind::constant) return {expression.where(), problem};
  NamedValues values;
  for (std::size_t i = 0; i < bound.slots.size(); ++i) {
    if (const auto& value = bound.slots[i]->value) values.emplace_back(expression.names()[i], *value);
  }
  return {expression.where(), fmt::format("{}, in \"{:.200}\"{}{}", problem, expression.text(),
                                          values.empty() ? "" : " with ", describe(values))};
}

Value Scope::evaluate(const Bound& bound) {
  try {
    return Evaluator(*this, bound).evaluate(bound.expression->tree().root);
  } catch (const LocatedError&) {
    throw;
  } catch (const InputError& error) {
    throw explained(bound, error.what());
  }
}

std::int64_t Scope::integer(const Expression& expression, std::int64_t least) {
  const Bound bound = bind(expression);
  const Value value = evaluate(bound);
  try {
    if (whole_number(value) < least)
      throw InputError(fmt::format("{} is below the least allowed, {}", value.display(), least));
    return whole_number(value);
  } catch (const InputError& error) {
    throw explained(bound, error.what());
  }
}

double Scope::real(const Expression& expression) {
  const Bound bound = bind(expression);
  const Value value = evaluate(bound);
  if (!value.is_number()) throw explained(bound, fmt::format("'{}' is not a number", value.display()));
  return value.real();
}

}  // namespace warpsweep
