#include <fmt/format.h>

#include "base/text.h"
#include "study/config/axis_reader.h"
#include "study/expression/scope.h"
#include "study/t1/translation.h"

namespace warpsweep {
namespace {

Value::List t1_values(const JsonNode& node) {
  Value::List values;
  if (node.is_text()) {
    const Value listed = Scope().evaluate(node.expression());
    values = listed.is_list() ? listed.list() : Value::List{listed};
  } else {
    for (const JsonNode& item : node.items()) values.push_back(item.value());
  }
  if (values.empty()) throw node.error("the list is empty");
  return values;
}

// Text is quoted, or an axis would read "1+1" as a sum.
nlohmann::ordered_json t1_axis_item(const Value& value, const JsonNode& origin) {
  if (value.kind() == Value::Kind::boolean) return value.truthy();
  if (value.is_integer()) return value.integer();
  if (value.is_number()) return value.real();
  for (const char quote : {'\'', '"'}) {
    if (value.display().find(quote) == std::string::npos) return quote + value.display() + quote;
  }
  throw origin.error("a value cannot hold both kinds of quote");
}

void translate_t1_parameter(const JsonNode& parameter, T1Translation& translation) {
  const std::string name = parameter.at("Name").text();
  check_identifier(name, parameter.at("Name").where());
  if (translation.values_of(name)) throw parameter.at("Name").error(fmt::format("the name '{}' is used twice", name));
  const JsonNode origin = parameter.at("Values");
  Value::List values = t1_values(origin);
  const std::string type = parameter.find("Type") ? lowercase(trimmed(parameter.at("Type").text())) : "";
  if (type == "float" || type == "double") translation.real_parameters.insert(name);
  auto axis = nlohmann::ordered_json::array();
  for (const Value& value : values) axis.push_back(t1_axis_item(value, origin));
  translation.put("parameters." + name, std::move(axis), origin);
  translation.parameters.emplace_back(name, Value(std::move(values)));
  translation.warn_of_other_keys(parameter, {"Name", "Type", "Values", "Default"});
}

}  // namespace

void translate_t1_space(const JsonNode& space, T1Translation& translation) {
  for (const JsonNode& parameter : space.at("TuningParameters").items()) translate_t1_parameter(parameter, translation);
  std::size_t count = 0;
  for (const JsonNode& condition : space.items_at("Conditions")) {
    const JsonNode expression = condition.at("Expression");
    translation.put(fmt::format("constraints[{}]", count++), t1_expression(expression), expression);
  }
  translation.warn_of_other_keys(space, {"TuningParameters", "Conditions"});
}

}  // namespace warpsweep
