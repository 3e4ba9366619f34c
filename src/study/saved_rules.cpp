#include "study/saved_rules.h"

#include "study/config/json_node.h"
#include "study/lint/name_checks.h"

namespace warpsweep {
namespace {

Recipe rules_in(const JsonNode& config, const std::string& name) {
  Recipe recipe{.name = name, .constraints = config.expressions_at("constraints")};
  for (const auto& [let, node] : config.members_at("let")) recipe.lets.emplace_back(let, node.expression());
  for (const JsonNode& node : config.items_at("skip")) recipe.skips.push_back({node.at("when").expression()});
  check_lets(recipe);
  return recipe;
}

}  // namespace

Study read_saved_rules(const std::string& config_json, const std::string& where) {
  const JsonNode config = JsonNode::parse(config_json, where);
  if (!config.find("rivals")) return {.recipes = {rules_in(config, "")}};
  Study study;
  for (const auto& [name, own] : config.members_at("rivals"))
    study.recipes.push_back(rules_in(own.backed_by(config, {}), name));
  return study;
}

}  // namespace warpsweep
