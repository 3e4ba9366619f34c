#pragma once

#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "study/expression/expression.h"

namespace warpsweep {

// A part of a JSON file that knows its place. Every accessor throws a LocatedError on the wrong kind of value.
class JsonNode {
 public:
  // Takes comments, a BOM and CRLF. Refuses duplicate keys, and names the line of a syntax error.
  static JsonNode parse(std::string_view text, const std::string& file_name);

  // For a translated document: its parts report the places that `origins` gives for their paths, or their parent's.
  JsonNode translated_from(std::map<std::string, std::string> origins) const;

  // An object that has the keys of `others` too, where it has none of its own and they are not hidden.
  JsonNode backed_by(const JsonNode& others, std::set<std::string> hidden) const;

  bool is_object() const;
  bool is_list() const;
  bool is_text() const;
  bool is_boolean() const;

  std::optional<JsonNode> find(const std::string& key) const;  // A null counts as left out.
  JsonNode at(const std::string& key) const;
  std::vector<std::pair<std::string, JsonNode>> members() const;
  void allow_keys(const std::vector<std::string>& keys) const;

  std::vector<JsonNode> items() const;  // A single value stands for a list of one.
  std::vector<JsonNode> items_at(const std::string& key) const;
  std::vector<std::pair<std::string, JsonNode>> members_at(const std::string& key) const;

  Value value() const;
  std::string text() const;
  bool boolean() const;
  Expression expression() const;
  std::optional<Expression> expression_at(const std::string& key) const;
  std::vector<Expression> expressions_at(const std::string& key) const;
  Expression text_template() const { return parse_template(text(), where()); }

  std::string dump() const;
  std::string where() const;
  LocatedError error(const std::string& problem) const { return {where(), problem}; }

 private:
  JsonNode child(const nlohmann::ordered_json& json, std::string path) const;

  std::shared_ptr<const nlohmann::ordered_json> json_;
  std::string file_name_;
  std::string path_;
  std::shared_ptr<const std::map<std::string, std::string>> origins_;
  std::shared_ptr<const JsonNode> backing_;
  std::set<std::string> hidden_;
};

}  // namespace warpsweep
