#include "study/config/json_node.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "study/config/json_syntax.h"
#include "study/expression/blank.h"

namespace warpsweep {

JsonNode JsonNode::parse(std::string_view text, const std::string& file_name) {
  JsonNode root;
  root.json_ = std::make_shared<nlohmann::ordered_json>(parse_config_json(text, file_name));
  root.file_name_ = file_name;
  return root;
}

JsonNode JsonNode::translated_from(std::map<std::string, std::string> origins) const {
  JsonNode root = *this;
  root.origins_ = std::make_shared<std::map<std::string, std::string>>(std::move(origins));
  return root;
}

JsonNode JsonNode::backed_by(const JsonNode& others, std::set<std::string> hidden) const {
  JsonNode node = *this;
  node.backing_ = std::make_shared<JsonNode>(others);
  node.hidden_ = std::move(hidden);
  return node;
}

JsonNode JsonNode::child(const nlohmann::ordered_json& json, std::string path) const {
  JsonNode node;
  node.json_ = {json_, &json};
  node.file_name_ = origins_ && origins_->contains(path) ? origins_->at(path) : file_name_;
  node.origins_ = origins_;
  node.path_ = std::move(path);
  return node;
}

bool JsonNode::is_object() const { return json_->is_object(); }
bool JsonNode::is_list() const { return json_->is_array(); }
bool JsonNode::is_text() const { return json_->is_string(); }
bool JsonNode::is_boolean() const { return json_->is_boolean(); }
std::string JsonNode::dump() const { return json_->dump(); }
std::string JsonNode::where() const { return path_.empty() || origins_ ? file_name_ : file_name_ + ": " + path_; }

std::optional<JsonNode> JsonNode::find(const std::string& key) const {
  if (!is_object()) throw error(fmt::format("expected an object in braces, not {:.60}", dump()));
  const auto found = json_->find(key);
  if (found == json_->end() || found->is_null())
    return backing_ && !hidden_.contains(key) ? backing_->find(key) : std::nullopt;
  return child(*found, path_.empty() ? key : path_ + "." + key);
}

JsonNode JsonNode::at(const std::string& key) const {
  if (auto node = find(key)) return *node;
  throw error(fmt::format("the key '{}' is missing", key));
}

std::vector<std::pair<std::string, JsonNode>> JsonNode::members() const {
  if (!is_object()) throw error(fmt::format("expected an object in braces, not {:.60}", dump()));
  std::vector<std::pair<std::string, JsonNode>> all;
  for (const auto& [key, member] : json_->items())
    all.emplace_back(key, child(member, path_.empty() ? key : path_ + "." + key));
  return all;
}

void JsonNode::allow_keys(const std::vector<std::string>& keys) const {
  for (const auto& [key, member] : members()) {
    if (std::ranges::find(keys, key) == keys.end()) throw error(unknown_name("key", key, keys));
  }
}

std::vector<JsonNode> JsonNode::items() const {
  if (!is_list()) return {*this};
  std::vector<JsonNode> all;
  for (const auto& item : *json_) all.push_back(child(item, fmt::format("{}[{}]", path_, all.size())));
  return all;
}

std::vector<JsonNode> JsonNode::items_at(const std::string& key) const {
  const auto node = find(key);
  return node ? node->items() : std::vector<JsonNode>{};
}

std::vector<std::pair<std::string, JsonNode>> JsonNode::members_at(const std::string& key) const {
  const auto node = find(key);
  return node ? node->members() : std::vector<std::pair<std::string, JsonNode>>{};
}

Value JsonNode::value() const {
  if (is_text()) return Value(text());
  if (is_boolean()) return Value(json_->get<bool>());
  if (json_->is_number_float()) return Value(json_->get<double>());
  if (!json_->is_number()) throw error(fmt::format("expected a number or text, not {:.60}", dump()));
  if (json_->is_number_unsigned() && json_->get<std::uint64_t>() > INT64_MAX)
    throw error(dump() + " overflows 64 bits");
  return Value(json_->get<std::int64_t>());
}

std::string JsonNode::text() const {
  if (!is_text()) throw error(fmt::format("expected text in quotes, not {:.60}", dump()));
  return json_->get<std::string>();
}

bool JsonNode::boolean() const {
  if (!is_boolean()) throw error(fmt::format("expected true or false, not {:.60}", dump()));
  return json_->get<bool>();
}

Expression JsonNode::expression() const {
  if (is_text() && text() == blank_mark) throw blank_error(where());
  return is_text() ? Expression(text(), where()) : Expression(value(), where());
}

std::optional<Expression> JsonNode::expression_at(const std::string& key) const {
  const auto node = find(key);
  return node ? std::optional(node->expression()) : std::nullopt;
}

std::vector<Expression> JsonNode::expressions_at(const std::string& key) const {
  std::vector<Expression> all;
  for (const JsonNode& item : items_at(key)) all.push_back(item.expression());
  return all;
}

}  // namespace warpsweep
