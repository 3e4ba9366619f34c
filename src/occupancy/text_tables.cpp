#include "occupancy/text_tables.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "base/text_table.h"
#include "base/units.h"

namespace warpsweep::occupancy {
namespace {

std::string figure_cell(const std::optional<std::int64_t>& figure) { return figure ? std::to_string(*figure) : ""; }
std::string nonzero_cell(std::int64_t figure) { return figure == 0 ? "" : std::to_string(figure); }

std::string occupancy_cell(const Answer& answer) {
  if (!answer.result) return "unknown";
  return (answer.query.target.architecture.estimate ? "~" : "") + format_percent(answer.result->occupancy);
}

std::string limit_cell(const Answer& answer) {
  return answer.result ? fmt::to_string(fmt::join(answer.result->limits, "+")) : "";
}

bool has_several_targets(const Exploration& exploration) {
  return std::ranges::any_of(exploration, [&](const Answer& answer) {
    return answer.query.target.name() != exploration.front().query.target.name();
  });
}

}  // namespace

std::string limits_table(const Exploration& exploration) {
  std::vector<TextColumn> columns{{"target"},
                                  {"kernel"},
                                  {"work-group"},
                                  {"regs", true},
                                  {"scalar", true},
                                  {"shared B", true},
                                  {"spill B", true},
                                  {"groups/unit", true},
                                  {"occupancy", true},
                                  {"limit"},
                                  {"|"}};
  for (const std::string_view name : resource_names) columns.push_back({std::string(name), true});
  const bool several_targets = has_several_targets(exploration);
  for (const Answer& answer : exploration) {
    const Query& query = answer.query;
    const Usage usage = answer.result ? query.usage : Usage();
    std::vector<std::string> cells{several_targets ? query.target.name() : "",
                                   query.label,
                                   query.work_group.text(),
                                   nonzero_cell(usage.registers),
                                   nonzero_cell(usage.scalar_registers),
                                   answer.result ? std::to_string(usage.shared_bytes) : "",
                                   figure_cell(query.spill_bytes),
                                   answer.result ? std::to_string(answer.result->groups_per_unit) : "",
                                   occupancy_cell(answer),
                                   limit_cell(answer),
                                   answer.result ? "|" : ""};
    for (const auto& limit : answer.result.value_or(Occupancy()).resource_limits) cells.push_back(figure_cell(limit));
    for (std::size_t i = 0; i < columns.size(); ++i) columns[i].cells.push_back(cells.at(i));
  }
  return aligned_columns(columns);
}

std::string side_by_side_table(const Exploration& exploration) {
  if (!has_several_targets(exploration)) return "";
  TextColumn labels{"kernel"};
  TextColumn shapes{"work-group"};
  std::vector<TextColumn> columns;
  // Queries that repeat a label and shape on one target get a line each.
  std::map<std::tuple<std::string, Shape, std::string>, int> repeats;
  std::map<std::tuple<std::string, Shape, int>, std::size_t> lines;
  for (const Answer& answer : exploration) {
    const Query& query = answer.query;
    const int repeat = repeats[{query.label, query.work_group, query.target.name()}]++;
    const auto [line, is_new] = lines.try_emplace({query.label, query.work_group, repeat}, lines.size());
    if (is_new) {
      labels.cells.push_back(query.label);
      shapes.cells.push_back(query.work_group.text());
    }
    auto column = std::ranges::find(columns, query.target.name(), &TextColumn::heading);
    if (column == columns.end()) column = columns.insert(column, {query.target.name()});
    for (TextColumn& each : columns) each.cells.resize(lines.size());
    column->cells[line->second] = fmt::format("{:>5} {}", occupancy_cell(answer), limit_cell(answer));
  }
  columns.insert(columns.begin(), {labels, shapes});
  return aligned_columns(columns);
}

}  // namespace warpsweep::occupancy
