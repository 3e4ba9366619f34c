#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "results/formats.h"
#include "results/json_fields.h"
#include "results/parallel_reader.h"
#include "results/recorded_format.h"
#include "results/saved_json.h"

namespace warpsweep {
namespace {

// One item a line keeps the file small, and easy to search and to compare.
void append_list(std::string& text, std::string_view key, const auto& items, auto to_json) {
  text += fmt::format(",\n  \"{}\": [", key);
  std::string_view separator = "\n    ";
  for (const auto& item : items) text.append(std::exchange(separator, ",\n    ")).append(dump(to_json(item)));
  text += "\n  ]";
}

Row parse_row(const std::string& text, std::size_t number) {
  try {
    return row_from(parse_saved_json(text));
  } catch (const nlohmann::json::exception& error) {
    throw InputError(fmt::format("the file is damaged in row {} ({:.200})", number - 1, error.what()));
  }
}

}  // namespace

std::string results_json(const Results& results) {
  const auto same = [](const auto& json) { return json; };
  const auto converted = [](const auto& item) { return json_of(item); };
  std::string text;
  const nlohmann::ordered_json setup = setup_json_of(results);
  for (const auto& [key, value] : setup.items()) {
    if (key == "devices" || key == "studies") {
      append_list(text, key, value, same);
    } else {
      text += fmt::format("{}\n  \"{}\": {}", text.empty() ? "{" : ",", key, dump(value));
    }
  }
  append_list(text, "rows", results.rows, converted);
  append_list(text, "verdicts", results.verdicts, converted);
  text += "\n}\n";
  return text;
}

std::string devices_json(const DeviceList& list) {
  nlohmann::ordered_json json{{"devices", nlohmann::ordered_json::array()}, {"notes", list.notes}};
  for (const DeviceInfo& device : list.devices) json["devices"].push_back(json_of(device));
  return dump(json, 2) + "\n";
}

Results parse_results_json(std::istream& text, std::size_t rows_expected) {
  std::vector<Row> rows;
  rows.reserve(rows_expected);
  ParallelReader<Row> reader(parse_row, [&](Row row) { rows.push_back(std::move(row)); });
  std::exception_ptr bad_row;  // It waits, since the file may turn out to have another format or a later version.
  const auto take_row = [&](std::string row) {
    try {
      if (!bad_row) reader.add(std::move(row));
    } catch (const InputError&) {
      bad_row = std::current_exception();
    }
  };
  try {
    const auto json = parse_saved_json(as_strict_json(cut_out_rows(text, take_row)));
    if (auto recorded = recorded_results(json)) return std::move(*recorded);
    Results results = setup_from(json);
    if (bad_row) std::rethrow_exception(bad_row);
    reader.finish();
    if (!json.at("rows").is_array() || json.at("rows").size() != rows.size())
      throw InputError("its rows are not a list of objects");
    results.rows = std::move(rows);
    for (const auto& item : json.at("verdicts")) {
      const Verdict& verdict = results.verdicts.emplace_back(verdict_from(item));
      const auto is_outside = [&](std::size_t index) { return index >= results.rows.size(); };
      if ((verdict.best && is_outside(*verdict.best)) || std::ranges::any_of(verdict.tied, is_outside))
        throw InputError("a verdict points past the last row");
    }
    return results;
  } catch (const nlohmann::json::exception& error) {
    throw InputError(fmt::format("the file is damaged ({:.200})", error.what()));
  }
}

}  // namespace warpsweep
