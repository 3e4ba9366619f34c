#include "results/t4_format.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/enum_names.h"
#include "results/json_fields.h"
#include "results/saved_json.h"

namespace warpsweep {
namespace {

constexpr double us_per_ms = 1000;

const char* t4_invalidity(Status status) {
  switch (status) {
    case Status::ok:
      return "correct";
    case Status::skipped:
      return "constraints";
    case Status::compile_error:
      return "compile";
    case Status::wrong_result:
      return "correctness";
    case Status::timeout:
      return "timeout";
    case Status::fault:
      break;
  }
  return "runtime";
}

// The fields of a row that a configuration needs beside its axes, so that no two are alike. A T1 file's parameters
// set the shape, and its tuner would not know a configuration with more than those.
std::vector<std::string> t4_identifying_fields(const Results& results) {
  const bool is_t1 = std::ranges::all_of(results.studies, [](const StudyRecord& study) {
    return !study.config_json.empty() && parse_saved_json(study.config_json).contains("KernelSpecification");
  });
  const auto is_overridden = [&](const std::string& axis) {
    return std::ranges::count(results.options, axis, &NamedValues::value_type::first) > 0;
  };
  std::vector<std::string> fields;
  for (const char* axis : {"work_group", "memory"}) {
    if (!is_t1 || is_overridden(axis)) fields.emplace_back(axis);
  }
  if (results.studies.size() > 1) fields.emplace_back("study");
  if (results.devices.size() > 1) fields.emplace_back("device");
  return fields;
}

nlohmann::ordered_json t4_measurements(const Row& row) {
  auto list = nlohmann::ordered_json::array();
  const auto add = [&](const std::string& name, const auto& value, const std::string& unit) {
    if (value) list.push_back({{"name", name}, {"value", *value}, {"unit", unit}});
  };
  const auto name_in = [](const auto& value) { return value ? std::optional(name_of(*value)) : std::nullopt; };
  const Time untimed;
  const Time& time = row.time ? *row.time : untimed;
  if (row.time) add("time", std::optional(time.median_us / us_per_ms), "ms");
  add("gb_per_s", time.gb_per_s, "GB/s");
  add("gflop_per_s", time.gflop_per_s, "GFLOP/s");
  if (row.energy) {
    add("energy_j", &row.energy->energy_j, "J");
    add("watts", &row.energy->watts, "W");
  }
  add("registers", row.resources.registers, "");
  add("shared_bytes", row.resources.shared_bytes, "B");
  add("spill_bytes", row.resources.spill_bytes, "B");
  add("occupancy", row.resources.occupancy, "");
  for (const Metric& metric : time.metrics) add(metric.name, metric.value, metric.unit);
  add("verified", std::optional(name_of(row.check.verified)), "");
  add("cache", name_in(row.cache), "");
  add("timing", name_in(time.timing), "");
  if (!row.message.empty()) add("message", &row.message, "");
  return list;
}

nlohmann::ordered_json t4_result(const Row& row, const std::vector<std::string>& identifying_fields) {
  const nlohmann::ordered_json fields = json_of(row);
  nlohmann::ordered_json configuration = fields.at("problem");
  configuration.update(fields.at("parameters"));
  for (std::string name : identifying_fields) {
    const auto& value = fields.at(name);
    while (configuration.contains(name)) name += "_";
    configuration[name] = value;
  }
  std::vector<double> runtimes_ms = row.samples_us();
  for (double& time : runtimes_ms) time /= us_per_ms;
  nlohmann::ordered_json times{{"runtimes", runtimes_ms}};
  if (row.build.compile_s) times["compilation_time"] = *row.build.compile_s * 1000;
  return {{"timestamp", row.started_at},
          {"configuration", configuration},
          {"times", times},
          {"invalidity", t4_invalidity(row.status)},
          {"correctness", row.status == Status::ok ? 1 : 0},
          {"measurements", t4_measurements(row)},
          {"objectives", nlohmann::ordered_json::array({row.objective == Objective::energy ? "energy_j" : "time"})}};
}

}  // namespace

std::string results_t4(const Results& results) {
  nlohmann::ordered_json metadata{{"timeunit", "milliseconds"},
                                  {"autotuner", "warpsweep"},
                                  {"autotuner_version", results.tool_version},
                                  {"timestamp", results.started_at},
                                  {"complete", results.complete}};
  std::set<std::string> problem_axes;  // So that their rows do not compete when the file is read again.
  for (const Row& row : results.rows) {
    for (const auto& [name, value] : row.problem) problem_axes.insert(name);
  }
  metadata["problem_axes"] = problem_axes;
  if (results.studies.size() == 1) metadata["kernel_name"] = results.studies.front().name;
  for (const DeviceInfo& device : results.devices) metadata["devices"].push_back(json_of(device));

  std::string text = "{\n  \"schema_version\": \"1.0.0\",\n  \"metadata\": " + dump(metadata) + ",\n  \"results\": [";
  const std::vector<std::string> fields = t4_identifying_fields(results);
  for (const Row& row : results.rows)
    text += (&row == results.rows.data() ? "\n    " : ",\n    ") + dump(t4_result(row, fields));
  text += "\n  ]\n}\n";
  return text;
}

}  // namespace warpsweep
