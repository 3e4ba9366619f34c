#include "report/side_by_side.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "base/units.h"
#include "results/reason.h"

namespace warpsweep {

void add_side_by_side(Page& page, const Results& results) {
  std::vector<std::string> titles;
  std::map<std::string, std::map<std::string, std::string>> cells;  // By title and device.
  for (const auto& indexes : results.contests()) {
    std::vector<const Row*> rows;
    rows.reserve(indexes.size());
    for (const std::size_t i : indexes) rows.push_back(&results.rows[i]);
    const std::string title = trimmed(rows.front()->study + " " + describe(rows.front()->problem));
    if (!cells.contains(title)) titles.push_back(title);
    const std::vector<const Row*> leaders = best_of_each_memory(rows);
    cells[title][rows.front()->device] =
        leaders.empty()
            ? "no time"
            : fmt::format("{} at {}", format_time(leaders.front()->median_us()), RowLabels(rows)(*leaders.front()));
  }
  std::erase_if(titles, [&](const std::string& title) { return cells[title].size() < 2; });
  if (titles.empty()) return;
  std::vector<TextColumn> columns{{"study", false, titles}};
  for (const DeviceInfo& device : results.devices) {
    TextColumn& column = columns.emplace_back(TextColumn{device.id});
    for (const std::string& title : titles) column.cells.push_back(cells[title][device.id]);
  }
  page.heading(1, "Side by side:", "the winner of each device");
  page.table(columns);
}

}  // namespace warpsweep
