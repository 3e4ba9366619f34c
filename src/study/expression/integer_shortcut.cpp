#include "study/expression/integer_shortcut.h"

#include <utility>

namespace warpsweep {
namespace {

class IntegerEvaluator {
  using Kind = SyntaxNode::Kind;

 public:
  explicit IntegerEvaluator(const Scope::Bound& bound) : slots_(bound.slots) {}

  std::int64_t evaluate(const SyntaxNode& node) {
    if (node.kind == Kind::constant) return integer(node.constant);
    if (node.kind != Kind::name) return compound(node);
    const Scope::Slot& slot = *slots_[node.slot];
    return slot.value && !slot.definition.expression ? integer(*slot.value) : give_up();
  }

  bool gave_up = false;

 private:
  std::int64_t give_up() {
    gave_up = true;
    return 0;
  }

  std::int64_t integer(const Value& value) { return value.is_integer() ? value.integer() : give_up(); }

  std::int64_t compound(const SyntaxNode& node) {
    if (node.children.empty()) return give_up();
    std::int64_t left = evaluate(node.children[0]);
    if (node.kind == Kind::binary) return arithmetic(node.operators[0], left, evaluate(node.children[1]));
    if (node.kind == Kind::logical_not) return left == 0 ? 1 : 0;
    if (node.kind == Kind::comparison) {
      for (std::size_t i = 0; i < node.operators.size(); ++i) {
        const std::int64_t right = evaluate(node.children[i + 1]);
        if (!compares(node.operators[i], std::exchange(left, right), right)) return 0;
      }
      return 1;
    }
    if (node.kind != Kind::logical_and && node.kind != Kind::logical_or) return give_up();
    for (std::size_t i = 1; i < node.children.size() && (left != 0) == (node.kind == Kind::logical_and); ++i)
      left = evaluate(node.children[i]);
    return left;
  }

  std::int64_t arithmetic(Operator meaning, std::int64_t a, std::int64_t b) {
    std::int64_t result = 0;
    switch (meaning) {
      case Operator::add:
        return __builtin_add_overflow(a, b, &result) ? give_up() : result;
      case Operator::subtract:
        return __builtin_sub_overflow(a, b, &result) ? give_up() : result;
      case Operator::multiply:
        return __builtin_mul_overflow(a, b, &result) ? give_up() : result;
      case Operator::floor_divide:
        return a >= 0 && b > 0 ? a / b : give_up();
      case Operator::modulo:
        return a >= 0 && b > 0 ? a % b : give_up();
      default:
        return give_up();
    }
  }

  bool compares(Operator meaning, std::int64_t a, std::int64_t b) {
    switch (meaning) {
      case Operator::less:
        return a < b;
      case Operator::less_equal:
        return a <= b;
      case Operator::greater:
        return a > b;
      case Operator::greater_equal:
        return a >= b;
      case Operator::equal:
        return a == b;
      case Operator::not_equal:
        return a != b;
      default:
        return give_up() != 0;
    }
  }

  const std::vector<Scope::Slot*>& slots_;
};

}  // namespace

std::optional<bool> holds_on_integers(const Scope::Bound& condition) {
  IntegerEvaluator evaluator(condition);
  const bool holds = evaluator.evaluate(condition.expression->tree().root) != 0;
  return evaluator.gave_up ? std::nullopt : std::optional(holds);
}

}  // namespace warpsweep
