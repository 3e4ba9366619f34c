#include "study/saved_rules.h"

#include "study/config/json_node.h"
#include "study/lint/name_checks.h"

namespace warpsweep {
namespace {

Study rules_in(const JsonNode& config, const std::string& name) {
  Study study{.name = name, .constraints = config.expressions_at("constraints")};
  for (const auto& [let, node] : config.members_at("let")) study.lets.emplace_back(let, node.expression());
  for (const JsonNode& node : config.items_at("skip")) study.skips.push_back({node.at("when").expression()});
  check_lets(study);
  return study;
}

}  // namespace

Study read_saved_rules(const std::string& config_json, const std::string& where) {
  const JsonNode config = JsonNode::parse(config_json, where);
  if (!config.find("rivals")) return rules_in(config, "");
  Study study;
  for (const auto& [name, own] : config.members_at("rivals"))
    study.rivals.push_back(rules_in(own.backed_by(config, {}), name));
  return study;
}

}  // namespace warpsweep
