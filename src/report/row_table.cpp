#include "report/row_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "base/units.h"

namespace warpsweep {
namespace {

std::string figure_or_blank(const std::optional<double>& value) { return value ? format_figure(*value) : ""; }

std::string spread_of(const Row& row) {
  const Time& time = row.timed();
  if (!time.ci_low_us || !time.ci_high_us) return "";
  return "±" +
         format_percent(std::max(*time.ci_high_us - time.median_us, time.median_us - *time.ci_low_us) / time.median_us);
}

std::string spills_of(const Row& row) {
  const auto& bytes = row.resources.spill_bytes;
  return bytes && *bytes > 0 ? fmt::format("{} B", *bytes) : "";
}

std::string speedup_of(const Row& row) {
  if (row.is_baseline) return "baseline";
  return row.rank.speedup ? fmt::format("{:.2f}×", *row.rank.speedup) : "";
}

// Rows of different problems do different work, so their rates compare where their times do not.
double speed_of(const Row& row) {
  return row.timed().gflop_per_s.value_or(row.timed().gb_per_s.value_or(1 / row.median_us()));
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
  if (marks_fastest) maker.add("", false, [](const Row& row) { return row.rank.fastest ? "★" : ""; });
  maker.add_axes(&Row::problem);
  maker.add("shape", false, [](const Row& row) { return row.work_group.text(); });
  maker.add_if_it_varies("memory", &Row::memory);
  maker.add_axes(&Row::parameters);
  maker.add("time", true, [](const Row& row) { return format_time(row.median_us()); });
  maker.add("95%", true, spread_of);
  maker.add("energy", true, [](const Row& row) { return row.energy ? format_energy(row.energy->energy_j) : ""; });
  maker.add("W", true, [](const Row& row) { return row.energy ? format_figure(row.energy->watts) : ""; });
  maker.add("speedup", true, speedup_of);
  maker.add("GB/s", true, [](const Row& row) { return figure_or_blank(row.timed().gb_per_s); });
  maker.add("GFLOP/s", true, [](const Row& row) { return figure_or_blank(row.timed().gflop_per_s); });
  for (const Metric& metric : rows.front()->metrics()) {
    maker.add(metric.name, true, [&](const Row& row) {
      const auto found = std::ranges::find(row.metrics(), metric.name, &Metric::name);
      return found == row.metrics().end() ? "" : figure_or_blank(found->value);
    });
  }
  double top_speed = 0;
  for (const Row* row : rows) top_speed = std::max(top_speed, speed_of(*row));
  maker.add("speed", false, [&](const Row& row) { return text_bar(speed_of(row) / top_speed, 16); });
  maker.add("regs", true,
            [](const Row& row) { return row.resources.registers ? fmt::to_string(*row.resources.registers) : ""; });
  maker.add("spills", true, spills_of);
  maker.add("occupancy", true,
            [](const Row& row) { return row.resources.occupancy ? format_percent(*row.resources.occupancy) : ""; });
  maker.add("bound", false,
            [](const Row& row) { return row.reason && !row.reason->explanation.empty() ? row.reason->bound : ""; });
  return std::move(maker.columns);
}

}  // namespace warpsweep
