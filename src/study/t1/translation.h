#pragma once

#include <map>

#include "backends/table.h"
#include "base/json_types.h"
#include "study/config/json_node.h"
#include "study/source/kernel_source.h"

namespace warpsweep {

// A config in the making, each part of which remembers the key of the T1 file that it came from.
// For the t1_*.cpp files only.
struct T1Translation {
  std::filesystem::path folder;
  const Backend* backend = nullptr;
  bool is_kernel_tuners = false;  // Otherwise the dialect is KTT's.
  NamedValues parameters;         // Each with the list of its values.
  std::set<std::string> real_parameters;

  nlohmann::ordered_json config;
  std::map<std::string, std::string> origins;
  std::vector<std::string> warnings;

  // `path` is written as in messages: "arguments[0].count".
  void put(const std::string& path, nlohmann::ordered_json value, const JsonNode& origin);
  void warn(const JsonNode& node, const std::string& problem) { warnings.push_back(node.where() + ": " + problem); }
  void warn_of_other_keys(const JsonNode& node, const std::vector<std::string>& known);
  const Value* values_of(const std::string& parameter) const;
};

// The text of a key that holds a number or an expression, once it is known to parse.
std::string t1_expression(const JsonNode& node);

// The word under `key`, or `otherwise`. Throws a LocatedError unless it is one of `valid`.
std::string t1_choice(const JsonNode& node, const std::string& key, const std::vector<std::string>& valid,
                      const std::string& otherwise);

std::vector<std::string> t1_languages();

void translate_t1_space(const JsonNode& space, T1Translation& translation);
void translate_t1_launch(const JsonNode& kernel, T1Translation& translation);
void translate_t1_arguments(const JsonNode& kernel, T1Translation& translation);

}  // namespace warpsweep
