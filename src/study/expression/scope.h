#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "study/expression/expression.h"

namespace warpsweep {

// The names that expressions can read: plain values, and `let` shorthands that follow those values.
class Scope {
 public:
  struct Slot;

  // An expression with its names looked up once, for evaluating millions of times.
  struct Bound {
    const Expression* expression = nullptr;
    std::vector<Slot*> slots;
  };

  struct Slot {
    std::optional<Value> value;
    Bound definition;
    std::uint64_t computed_at = 0;
  };

  Scope() = default;
  Scope(Scope&&) = default;  // Not copied: slots point to each other.

  Slot& slot(const std::string& name) { return slots_[name]; }
  void set(Slot& target, const Value& value) {
    target.value = value;
    target.definition.expression = nullptr;  // A reference kernel may override a `let`.
    ++generation_;
  }
  void set(const std::string& name, const Value& value) { set(slot(name), value); }
  void define(const std::string& name, const Expression& expression) { slot(name).definition = bind(expression); }

  Bound bind(const Expression& expression);

  // These throw a LocatedError that shows the expression and the values it read.
  Value evaluate(const Bound& bound);
  Value evaluate(const Expression& expression) { return evaluate(bind(expression)); }
  std::int64_t integer(const Expression& expression, std::int64_t least);
  double real(const Expression& expression);
  std::string text(const Expression& expression) { return evaluate(expression).display(); }
  bool holds(const std::optional<Expression>& condition) { return !condition || evaluate(*condition).truthy(); }

 private:
  class Evaluator;
  static LocatedError explained(const Bound& bound, const std::string& problem);

  std::map<std::string, Slot> slots_;
  std::uint64_t generation_ = 1;
};

}  // namespace warpsweep
