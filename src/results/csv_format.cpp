#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/csv.h"
#include "base/utf8.h"
#include "results/formats.h"
#include "results/json_fields.h"
#include "results/saved_json.h"

namespace warpsweep {
namespace {

std::string cell_text(const nlohmann::ordered_json& value) {
  if (value.is_null()) return "";
  if (value.is_string()) return valid_utf8(value.get<std::string>());
  if (!value.is_array()) return value.dump();
  std::string joined;
  for (const auto& item : value) joined += (joined.empty() ? "" : ";") + cell_text(item);
  return joined;
}

// The axes and metrics that any row has, under the field that holds them. Without rows, those that the configs name.
std::map<std::string, std::vector<std::string>> nested_names(const Results& results) {
  std::map<std::string, std::vector<std::string>> names{{"problem", {}}, {"parameters", {}}, {"metrics", {}}};
  const auto add = [&](const std::string& field, const std::string& name) {
    if (std::ranges::find(names[field], name) == names[field].end()) names[field].push_back(name);
  };
  for (const Row& row : results.rows) {
    for (const auto& [name, value] : row.problem) add("problem", name);
    for (const auto& [name, value] : row.parameters) add("parameters", name);
    for (const Metric& metric : row.metrics()) add("metrics", metric.name);
  }
  if (!results.rows.empty()) return names;
  for (const StudyRecord& study : results.studies) {
    if (study.config_json.empty()) continue;
    const auto config = parse_saved_json(study.config_json);
    for (const char* field : {"problem", "parameters", "metrics"}) {
      if (!config.contains(field)) continue;
      for (const auto& [name, values] : config.at(field).items()) add(field, name);
    }
    const nlohmann::ordered_json::json_pointer t1_parameters("/ConfigurationSpace/TuningParameters");
    if (!config.contains(t1_parameters)) continue;
    for (const auto& parameter : config.at(t1_parameters)) add("parameters", parameter.value("Name", ""));
  }
  return names;
}

}  // namespace

std::string results_csv(const Results& results) {
  using Pointer = nlohmann::ordered_json::json_pointer;
  const auto nested = nested_names(results);
  std::vector<std::string> header;
  std::vector<Pointer> places;
  const nlohmann::ordered_json blank = json_of(Row{});
  for (const auto& [field, value] : blank.items()) {
    if (field.starts_with("samples_") || field == "limits" || field == "advice" || field == "macros") continue;
    if (!nested.contains(field)) {
      header.push_back(field);
      places.push_back(Pointer() / field);
      continue;
    }
    for (const std::string& name : nested.at(field)) {
      header.push_back(std::string(field).append(".").append(name));
      places.push_back(field == "metrics" ? Pointer() / field / name / "value" : Pointer() / field / name);
    }
  }
  std::string text = csv_record(header);
  for (const Row& row : results.rows) {
    const nlohmann::ordered_json json = json_of(row);
    std::vector<std::string> cells;
    cells.reserve(places.size());
    for (const Pointer& place : places) cells.push_back(json.contains(place) ? cell_text(json.at(place)) : "");
    text += csv_record(cells);
  }
  return text;
}

}  // namespace warpsweep
