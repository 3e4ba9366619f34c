#include <cmath>

#include "harness.h"
#include "study/expression/scope.h"

void warpsweep::fuzz(std::string_view bytes) {
  Scope scope;
  scope.set("n", Value(std::int64_t{4096}));
  scope.set("x", Value(0.75));
  scope.set("word", Value("shared"));
  scope.set("sizes", Value(Value::List{Value(INT64_MIN), Value(INT64_MAX), Value(true)}));
  const bool is_template = bytes.find('{') != std::string_view::npos;
  const Expression expression = is_template ? parse_template(bytes, "input") : Expression(bytes, "input");
  const Value value = scope.evaluate(expression);
  require(value == scope.evaluate(expression));
  require(!value.is_number() || std::isfinite(value.real()));
  scope.integer(expression, 1);
}
