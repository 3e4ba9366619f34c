#include "report/row_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "base/units.h"

namespace warpsweep {
namespace {

std::string figure_or_blank(const std::optional<double>& value) { return value ? format_figure(*value) : ""; }

std::string spread_of(const Row& row) {
  if (!row.ci_low_us || !row.ci_high_us || !row.median_us) return "";
  return "±" +
         format_percent(std::max(*row.ci_high_us - *row.median_us, *row.median_us - *row.ci_low_us) / *row.median_us);
}

std::string speedup_of(const Row& row) {
  if (row.is_baseline) return "baseline";
  return row.speedup ? fmt::format("{:.2f}×", *row.speedup) : "";
}

// Rows of different problems do different work, so their rates compare where their times do not.
double speed_of(const Row& row) {
  return row.gflop_per_s.value_or(row.gb_per_s.value_or(1 / row.median_us.value_or(1)));
}

class ColumnMaker {
 public:
  using Cell = std::function<std::string(const Row&)>;

  explicit ColumnMaker(const std::vector<const Row*>& rows) : rows_(rows) {}

  void add(const std::string& heading, bool numeric, const Cell& cell) {
    TextColumn& column = columns.emplace_back(TextColumn{heading, numeric});
    // Of a long table, most of the optional columns are empty.
    if (std::ranges::all_of(rows_, [&](const Row* row) { return cell(*row).empty(); })) return;
    column.cells.reserve(rows_.size() + 1);
    for (const Row* row : rows_) column.cells.push_back(cell(*row));
  }

  void add_if_it_varies(const std::string& heading, const Cell& cell) {
    if (std::ranges::any_of(rows_, [&](const Row* row) { return cell(*row) != cell(*rows_.front()); }))
      add(heading, false, cell);
  }

  void add_axes(NamedValues Row::* axes) {
    const NamedValues& first = rows_.front()->*axes;
    for (std::size_t i = 0; i < first.size(); ++i) {
      add_if_it_varies(first[i].first, [&](const Row& row) {
        const NamedValues& own = row.*axes;
        return i < own.size() && !repeats_shape(own[i], row.work_group) ? own[i].second.display() : "";
      });
    }
  }

  std::vector<TextColumn> columns;

 private:
  const std::vector<const Row*>& rows_;
};

}  // namespace

std::vector<TextColumn> row_columns(const std::vector<const Row*>& rows, bool marks_fastest) {
  ColumnMaker maker(rows);
  if (marks_fastest) maker.add("", false, [](const Row& row) { return row.fastest ? "★" : ""; });
  maker.add_axes(&Row::problem);
  maker.add("shape", false, [](const Row& row) { return row.work_group.text(); });
  maker.add_if_it_varies("memory", &Row::memory);
  maker.add_axes(&Row::parameters);
  maker.add("time", true, [](const Row& row) { return format_time(row.median_us.value_or(0)); });
  maker.add("95%", true, spread_of);
  maker.add("energy", true, [](const Row& row) { return row.energy_j ? format_energy(*row.energy_j) : ""; });
  maker.add("W", true, [](const Row& row) { return figure_or_blank(row.watts); });
  maker.add("speedup", true, speedup_of);
  maker.add("GB/s", true, [](const Row& row) { return figure_or_blank(row.gb_per_s); });
  maker.add("GFLOP/s", true, [](const Row& row) { return figure_or_blank(row.gflop_per_s); });
  for (const Metric& metric : rows.front()->metrics) {
    maker.add(metric.name, true, [&](const Row& row) {
      const auto found = std::ranges::find(row.metrics, metric.name, &Metric::name);
      return found == row.metrics.end() ? "" : figure_or_blank(found->value);
    });
  }
  double top_speed = 0;
  for (const Row* row : rows) top_speed = std::max(top_speed, speed_of(*row));
  maker.add("speed", false, [&](const Row& row) { return text_bar(speed_of(row) / top_speed, 16); });
  maker.add("regs", true, [](const Row& row) { return row.registers ? fmt::to_string(*row.registers) : ""; });
  maker.add("spills", true,
            [](const Row& row) { return row.spill_bytes > 0 ? fmt::format("{} B", row.spill_bytes.value_or(0)) : ""; });
  maker.add("occupancy", true, [](const Row& row) { return row.occupancy ? format_percent(*row.occupancy) : ""; });
  maker.add("bound", false, [](const Row& row) { return row.explanation.empty() ? "" : row.bound; });
  return std::move(maker.columns);
}

}  // namespace warpsweep
