#pragma once

// How the types of this folder go to and from JSON. tuning.json holds the forms below, so they must stay readable.
// For source files only: json.hpp is slow to compile.
#include <fstream>
#include <nlohmann/json.hpp>

#include "capture/recording.h"

// As the library's own macro, but for ordered JSON too, and with null for an empty optional.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define WARPSWEEP_JSON_PUT(field) warpsweep::capture::put(json, #field, item.field);
#define WARPSWEEP_JSON_GET(field) warpsweep::capture::get(json, #field, item.field);
#define WARPSWEEP_JSON_FORM(Type, ...)                                         \
  template <class Json>                                                        \
  void to_json(Json& json, const Type& item) {                                 \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(WARPSWEEP_JSON_PUT, __VA_ARGS__)) \
  }                                                                            \
  template <class Json>                                                        \
  void from_json(const Json& json, Type& item) {                               \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(WARPSWEEP_JSON_GET, __VA_ARGS__)) \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace warpsweep::capture {

template <class Json>
void put(Json& json, const char* key, const auto& value) {
  if constexpr (requires { value.has_value(); }) {
    json[key] = value ? Json(*value) : Json();
  } else {
    json[key] = value;
  }
}

template <class Value>
void get(const auto& json, const char* key, Value& value) {
  if constexpr (requires { value.has_value(); }) {
    value = json.at(key).is_null() ? Value() : Value(json.at(key).template get<typename Value::value_type>());
  } else {
    json.at(key).get_to(value);
  }
}

NLOHMANN_JSON_SERIALIZE_ENUM(AxisRule, {{AxisRule::fixed, "fixed"},  // NOLINT(modernize-*)
                                        {AxisRule::same_threads, "same_threads"},
                                        {AxisRule::same_groups, "same_groups"}})
WARPSWEEP_JSON_FORM(Site, file, line, function)
WARPSWEEP_JSON_FORM(SourceUnit, text, options, working_folder)
WARPSWEEP_JSON_FORM(Geometry, threads, work_group, shared_bytes, dimensions)
WARPSWEEP_JSON_FORM(GridRule, axes, reads_thread, reads_group, may_round_up, takes_any_size, may_lose_threads,
                    keeps_groups_whole, keeps_warps_whole, shared_items)
WARPSWEEP_JSON_FORM(Rebuild, macro, own_value, value, source, options, own_work_group, threads_times, threads_over)
WARPSWEEP_JSON_FORM(LaunchBounds, threads, groups, max_registers, binary)
WARPSWEEP_JSON_FORM(TritonConfig, call, values, text, sizes, is_exact)
WARPSWEEP_JSON_FORM(Proposal, work_group, grid_threads, rebuild, bounds, triton, rule)
WARPSWEEP_JSON_FORM(ClassOrders, geometry, launches, longest_launch, matters, is_settled, is_changed)
WARPSWEEP_JSON_FORM(PartOrders, band, total_us, classes, candidates, pure_outputs, summed_outputs, rounding_bytes,
                    is_portable, prints)

// The files that processes pass to each other are CBOR, which keeps a path's bytes whatever their encoding.
inline bool write_record(const std::filesystem::path& path, const nlohmann::json& record) {
  const std::filesystem::path draft = path.string() + ".part";
  std::ofstream file(draft, std::ios::binary);
  nlohmann::json::to_cbor(record, file);
  return file.flush() && std::rename(draft.c_str(), path.c_str()) == 0;
}

template <class Record>
std::optional<Record> read_record(const std::filesystem::path& path) try {
  const auto json = nlohmann::json::from_cbor(std::ifstream(path, std::ios::binary), true, false);
  return json.is_discarded() ? std::nullopt : std::optional(json.get<Record>());
} catch (const nlohmann::json::exception&) {
  return std::nullopt;
}

}  // namespace warpsweep::capture
