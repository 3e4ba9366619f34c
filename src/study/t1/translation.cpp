#include "study/t1/translation.h"

#include <algorithm>

#include "base/text.h"

namespace warpsweep {

void T1Translation::put(const std::string& path, nlohmann::ordered_json value, const JsonNode& origin) {
  std::string pointer = "/" + path;
  std::erase(pointer, ']');
  std::ranges::replace_if(pointer, [](char c) { return c == '.' || c == '['; }, '/');
  config[nlohmann::ordered_json::json_pointer(pointer)] = std::move(value);
  origins[path] = origin.where();
}

void T1Translation::warn_of_other_keys(const JsonNode& node, const std::vector<std::string>& known) {
  for (const auto& [key, member] : node.members()) {
    if (node.find(key) && std::ranges::find(known, key) == known.end()) warn(member, "this key is ignored");
  }
}

const Value* T1Translation::values_of(const std::string& parameter) const {
  const auto found = std::ranges::find(parameters, parameter, &NamedValues::value_type::first);
  return found == parameters.end() ? nullptr : &found->second;
}

std::string t1_expression(const JsonNode& node) {
  const Expression parsed = node.expression();
  return node.is_text() ? trimmed(parsed.text()) : node.dump();
}

std::string t1_choice(const JsonNode& node, const std::string& key, const std::vector<std::string>& valid,
                      const std::string& otherwise) {
  if (!node.find(key) && !otherwise.empty()) return otherwise;
  std::string word = node.at(key).text();
  if (std::ranges::find(valid, word) != valid.end()) return word;
  throw node.at(key).error("'" + word + "' is not supported; warpsweep takes " + listed(valid, "or"));
}

std::vector<std::string> t1_languages() {
  std::vector<std::string> titles;
  for (const Backend& backend : all_backends()) {
    if (!backend.language.is_for_shaders()) titles.push_back(backend.title);
  }
  return titles;
}

}  // namespace warpsweep
