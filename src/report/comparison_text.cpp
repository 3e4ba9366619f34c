#include "report/comparison_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "base/enum_names.h"
#include "base/json_types.h"
#include "base/units.h"
#include "report/page.h"
#include "results/json_fields.h"

namespace warpsweep {
namespace {

RowLabels labels_for(const ProblemChange& problem) {
  std::vector<const Row*> rows;
  rows.reserve(problem.rows.size());
  for (const RowChange& row : problem.rows) rows.push_back(row.a);
  return RowLabels(rows);
}

// B's parameters may stand in another order, so its rows are named through their twins in A.
std::string winner_label(const ProblemChange& problem, const Row* winner) {
  const auto twin =
      std::ranges::find_if(problem.rows, [&](const RowChange& row) { return row.a == winner || row.b == winner; });
  return labels_for(problem)(*twin->a);
}

void add_problem(Page& page, const ProblemChange& problem) {
  const Row& a = *problem.rows.front().a;
  const Row& b = *problem.rows.front().b;
  page.heading(2, trimmed(a.study + " " + describe(a.problem)),
               fmt::format("A: {} ({}), B: {} ({})", a.device_name, a.device, b.device_name, b.device));
  const RowLabels label = labels_for(problem);
  const auto time_of = [](const Row& row) { return row.time ? format_time(row.median_us()) : name_of(row.status); };
  std::vector<TextColumn> columns{{"variant"}, {"A", true}, {"B", true}, {"B/A", true}, {"interval"}, {"B is"}};
  for (const RowChange& row : problem.rows) {
    columns[0].cells.push_back(label(*row.a));
    columns[1].cells.push_back(time_of(*row.a));
    columns[2].cells.push_back(time_of(*row.b));
    columns[3].cells.push_back(row.ratio ? fmt::format("{:.3f}", *row.ratio) : "");
    columns[4].cells.push_back(row.interval ? fmt::format("{:.3f} to {:.3f}", row.interval->low, row.interval->high)
                                            : "");
    columns[5].cells.push_back(name_of(row.change) + (row.is_regression ? ", a regression" : ""));
  }
  page.table(columns);
  if (!problem.winner_a) return;
  const std::string before = winner_label(problem, problem.winner_a);
  page.paragraph(problem.winner_changed
                     ? fmt::format("The winner changed from {} to {}.", before, winner_label(problem, problem.winner_b))
                     : fmt::format("The winner did not change: {}, or a row tied with it.", before));
}

nlohmann::ordered_json identity_json(const Row& row, const std::vector<const char*>& keys) {
  const nlohmann::ordered_json whole = json_of(row);
  nlohmann::ordered_json json;
  for (const char* key : keys) json[key] = whole[key];
  return json;
}

}  // namespace

std::string comparison_text(const Comparison& comparison, bool is_markdown, bool has_color) {
  Page page(is_markdown, has_color);
  for (const ProblemChange& problem : comparison.problems) add_problem(page, problem);
  std::set<std::string> thresholds;
  for (const ProblemChange& problem : comparison.problems) thresholds.insert(format_percent(problem.threshold));
  page.heading(1, fmt::format("{} past {}.", counted(static_cast<std::int64_t>(comparison.regressions), "regression"),
                              fmt::join(thresholds, " or ")));
  if (comparison.only_in_a + comparison.only_in_b > 0)
    page.paragraph(fmt::format("Rows not compared, nor counted for a winner: {} only in A, {} only in B.",
                               comparison.only_in_a, comparison.only_in_b));
  return page.text();
}

std::string comparison_json(const Comparison& comparison) {
  using Json = nlohmann::ordered_json;
  Json json{{"complete", comparison.is_complete},
            {"regressions", comparison.regressions},
            {"only_in_a", comparison.only_in_a},
            {"only_in_b", comparison.only_in_b},
            {"rows", Json::array()},
            {"winners", Json::array()}};
  for (const ProblemChange& problem : comparison.problems) {
    for (const RowChange& row : problem.rows) {
      Json& entry =
          json["rows"].emplace_back(identity_json(*row.a, {"study", "problem", "parameters", "memory", "work_group"}));
      entry.update({{"a", identity_json(*row.a, {"device", "status", "median_us"})},
                    {"b", identity_json(*row.b, {"device", "status", "median_us"})},
                    {"ratio", row.ratio},
                    {"ratio_low", row.interval ? Json(row.interval->low) : Json()},
                    {"ratio_high", row.interval ? Json(row.interval->high) : Json()},
                    {"change", name_of(row.change)},
                    {"threshold_ratio", 1 + problem.threshold},
                    {"regression", row.is_regression}});
    }
    if (!problem.winner_a) continue;
    Json& entry = json["winners"].emplace_back(identity_json(*problem.winner_a, {"study", "problem"}));
    entry.update({{"a", winner_label(problem, problem.winner_a)},
                  {"b", winner_label(problem, problem.winner_b)},
                  {"changed", problem.winner_changed}});
  }
  return dump(json, 2) + "\n";
}

}  // namespace warpsweep
