#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "occupancy/answer_fields.h"
#include "occupancy/exploration.h"

namespace warpsweep::occupancy {
namespace {

using Record = nlohmann::ordered_json;

std::string cell_text(const Record& value) {
  if (value.is_null()) return "";
  if (value.is_string()) return value.get<std::string>();
  if (value.is_array()) return fmt::to_string(fmt::join(value.get<std::vector<std::string>>(), ";"));
  return value.dump();
}

// Names the members of a nested object "outer.inner".
Record flattened(const Record& record) {
  Record flat;
  for (const auto& field : record.items()) {
    if (field.value().is_object()) {
      for (const auto& member : field.value().items()) flat[field.key() + "." + member.key()] = member.value();
    } else {
      flat[field.key()] = field.value();
    }
  }
  return flat;
}

TidyTable table_headed_by(const Record& record) {
  TidyTable table;
  for (const auto& field : record.items()) table.header.push_back(field.key());
  return table;
}

void add_record(TidyTable& table, const Record& record) {
  std::vector<std::string>& cells = table.rows.emplace_back();
  for (const Record& value : record) cells.push_back(cell_text(value));
}

Record row_record(const Answer& answer) {
  Record record = flattened(row_fields(answer));
  record["nearest_step"] = answer.steps.empty() ? "" : answer.steps.front().text;
  return record;
}

Record point_record(const Query& query, const Curve& curve, const CurvePoint& point) {
  Record record = identity_fields(query);
  record["axis"] = curve.axis;
  record.update(point_fields(point));
  record["estimate"] = query.target.architecture.estimate;
  return record;
}

}  // namespace

TidyTable row_table(const Exploration& exploration) {
  TidyTable table = table_headed_by(row_record({}));
  for (const Answer& answer : exploration) add_record(table, row_record(answer));
  return table;
}

TidyTable curve_table(const Exploration& exploration) {
  TidyTable table = table_headed_by(point_record({}, {}, {}));
  for (const Answer& answer : exploration) {
    for (const Curve& curve : answer.curves) {
      for (const CurvePoint& point : curve.points) add_record(table, point_record(answer.query, curve, point));
    }
  }
  return table;
}

}  // namespace warpsweep::occupancy
