// Lets the property tests reach the library: `test_driver QUESTION` answers each line of input with a Python literal.
#include <fmt/format.h>

#include <iostream>
#include <iterator>
#include <sstream>

#include "analysis/statistics.h"
#include "study/catalogue.h"
#include "study/resolve/resolver.h"

namespace warpsweep {
namespace {

std::string literal(const Value& value) {
  if (value.kind() == Value::Kind::boolean) return value.truthy() ? "True" : "False";
  if (!value.is_list()) return value.is_text() ? "'" + value.text() + "'" : value.display();
  std::string items;
  for (const Value& item : value.list()) items += literal(item) + ",";
  return "[" + items + "]";
}

// The line holds the confidence, then the samples.
std::string median_and_interval(const std::string& line) {
  std::istringstream words(line);
  const std::vector<double> numbers(std::istream_iterator<double>{words}, {});
  const auto [middle, interval] = estimate({numbers.begin() + 1, numbers.end()}, numbers.front());
  return interval ? fmt::format("{}, {}, {}", middle, interval->low, interval->high) : fmt::format("{},", middle);
}

std::string plans(const std::string& config) {
  const Recipe recipe = load_studies({config}).front().first();
  std::string text;
  for (const auto& problem : variants_by_problem(recipe, {})) {
    for (const Variant& variant : problem) {
      const Plan plan = resolve_variant(recipe, variant, {.backend = recipe.backends().front()}).plan;
      const Launch& launch = *plan.launches().front();
      text += fmt::format("({}, {}, '{}', '{}', {}, '{}'),", literal(Value(variant.problem)),
                          literal(Value(variant.parameters)), launch.work_group.text(), launch.groups.text(),
                          plan.footprint_bytes(), plan.program_key);
    }
  }
  return "[" + text + "]";
}

std::string answer(std::string_view question, const std::string& line) {
  try {
    if (question == "evaluate") return literal(Scope().evaluate(Expression(line, "line")));
    return question == "estimate" ? median_and_interval(line) : plans(line);
  } catch (const InputError& error) {
    std::cerr << error.what() << '\n';
    return "None";
  }
}

}  // namespace
}  // namespace warpsweep

int main(int count, char** arguments) {
  if (count != 2) return 2;
  for (std::string line; std::getline(std::cin, line);) std::cout << warpsweep::answer(arguments[1], line) << '\n';
}
