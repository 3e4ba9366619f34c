#include "study/expression/functions.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "study/expression/operators.h"

namespace warpsweep {
namespace {

using Arguments = const Value::List&;

Value extreme(Operator better, Arguments arguments) {
  const Value::List& items = arguments.size() == 1 ? list_of(arguments[0]) : arguments;
  if (items.empty()) throw InputError("an empty list has no least or greatest item");
  const Value* best = items.data();
  for (const Value& item : items) {
    if (apply_comparison(better, item, *best)) best = &item;
  }
  return *best;
}

Value negated(const Value& value) { return apply_unary(Operator::negate, value); }
double real_of(const Value& value) { return apply_unary(Operator::plus, value).real(); }
Value rounded(const Value& value, double (*rounding)(double)) {
  return Value(whole_number(value.is_integer() ? value : Value(rounding(real_of(value)))));
}

Value divided_up(Arguments arguments) {
  return Value(whole_number(negated(apply_binary(Operator::floor_divide, negated(arguments[0]), arguments[1]))));
}

Value range_of(Arguments arguments) {
  const std::int64_t start = arguments.size() == 1 ? 0 : whole_number(arguments[0]);
  const std::int64_t stop = whole_number(arguments[arguments.size() == 1 ? 0 : 1]);
  const std::int64_t step = arguments.size() == 3 ? whole_number(arguments[2]) : 1;
  const Value span = apply_binary(Operator::subtract, Value(stop), Value(start));
  const std::int64_t count = std::max<std::int64_t>(divided_up({span, Value(step)}).integer(), 0);
  check_list_size(count);
  Value::List items;
  for (std::int64_t i = 0; i < count; ++i) items.emplace_back(start + i * step);
  return Value(std::move(items));
}

Value logarithm(Arguments arguments) {
  if (real_of(arguments[0]) <= 0) throw InputError("log2 needs a positive number");
  return Value(std::log2(arguments[0].real()));
}

struct BuiltIn {
  std::string_view name;
  std::size_t fewest;
  std::size_t most;
  Value (*call)(Arguments);
};

constexpr std::array<BuiltIn, 12> functions{{
    {"min", 1, SIZE_MAX, [](Arguments a) { return extreme(Operator::less, a); }},
    {"max", 1, SIZE_MAX, [](Arguments a) { return extreme(Operator::greater, a); }},
    {"ceil_div", 2, 2, divided_up},
    {"round_up", 2, 2, [](Arguments a) { return apply_binary(Operator::multiply, divided_up(a), a[1]); }},
    {"abs", 1, 1, [](Arguments a) { return apply_unary(real_of(a[0]) < 0 ? Operator::negate : Operator::plus, a[0]); }},
    {"int", 1, 1, [](Arguments a) { return rounded(a[0], std::trunc); }},
    {"floor", 1, 1, [](Arguments a) { return rounded(a[0], std::floor); }},
    {"ceil", 1, 1, [](Arguments a) { return rounded(a[0], std::ceil); }},
    {"log2", 1, 1, logarithm},
    {"range", 1, 3, range_of},
    {"list", 1, 1, [](Arguments a) { return Value(list_of(a[0])); }},
    {"len", 1, 1, [](Arguments a) { return Value(static_cast<std::int64_t>(list_of(a[0]).size())); }},
}};

}  // namespace

std::size_t find_function(std::string_view name, std::size_t argument_count) {
  std::vector<std::string> names;
  for (const BuiltIn& function : functions) {
    if (function.name == name) {
      if (argument_count >= function.fewest && argument_count <= function.most) return names.size();
      throw InputError(
          fmt::format("{} cannot take {}", name, counted(static_cast<std::int64_t>(argument_count), "argument")));
    }
    names.emplace_back(function.name);
  }
  throw InputError(unknown_name("function", name, names));
}

std::string_view function_name(std::size_t function) { return functions.at(function).name; }

Value call_function(std::size_t function, const Value::List& arguments) {
  return functions.at(function).call(arguments);
}

}  // namespace warpsweep
