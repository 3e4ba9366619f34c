#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "occupancy/exploration.h"
#include "occupancy/fixtures.h"

namespace warpsweep::occupancy {
namespace {

using testing::HasSubstr;
using testing::Not;

Query query_on(std::string_view target) {
  return {.target = require_target(target),
          .work_group = {{32, 8, 1}},
          .usage = {.registers = 43, .shared_bytes = 4096},
          .grid_groups = 1000};
}

Query failed_query() {
  Query query = query_on("h200");
  query.label = "blur";
  query.error = "blur.cu(3): error: \x1b[2J\xff";
  return query;
}

nlohmann::json json_row(const Query& query) {
  return nlohmann::json::parse(exploration_json(explore({query}))).at("rows").at(0);
}

std::string cell_of(const TidyTable& table, std::size_t row, const std::string& column) {
  return table.rows.at(row).at(std::ranges::find(table.header, column) - table.header.begin());
}

}  // namespace

TEST(ExplorationText, ShowsLimitsTheStepAndTheWaves) {
  EXPECT_EQ(exploration_text(explore({query_on("h200")}), false),
            R"(h200: sm_90, Hopper, 132 units; a unit holds 64 sub-groups of 32 threads and 228 KiB of shared memory

work-group  regs  shared B  groups/unit  occupancy  limit      |  threads  groups  registers  shared
32x8          43      4096            5        62%  registers  |        8      32          5      45
Right of the bar: the groups per unit that each resource alone allows.

32x8 on h200: 3 registers fewer gives 6 groups, not 5
32x8 on h200: a grid of 1000 groups takes 2 waves; the last is 52% full (340 of 660)
)");
}

TEST(ExplorationText, SetsTargetsSideBySideAndMarksEstimates) {
  const std::string text = exploration_text(explore({query_on("h100"), query_on("mi300x"), query_on("a770")}), false);
  EXPECT_THAT(text, testing::ContainsRegex("work-group +h100 +mi300x +arc-a770\n"
                                           "32x8 +62% registers +100% threads +~100% threads\n"));
  EXPECT_THAT(text, HasSubstr("~ marks an estimate"));
  EXPECT_THAT(text, HasSubstr("'h100' does not settle: name h100-sxm or h100-pcie"));
}

TEST(ExplorationText, ChartsMarkTheCurrentFigure) {
  EXPECT_THAT(exploration_text(explore({query_on("h200")}), true),
              HasSubstr("    41-48       5        62%  ████████████████████ ◀ 43\n"));
}

TEST(ExplorationText, ShowsAnErrorWithoutFiguresOrControlCharacters) {
  const std::string text = exploration_text(explore({failed_query()}), true);
  EXPECT_THAT(text, HasSubstr("blur at 32x8 on h200: blur.cu(3): error: \\x1b[2J"));
  EXPECT_THAT(text, Not(HasSubstr("%")));
}

TEST(ExplorationJson, CarriesTheWholeAnswer) {
  nlohmann::json row = json_row(query_on("h200"));
  EXPECT_EQ(row["steps"][0]["registers_fewer"], 3);
  EXPECT_EQ(row["curves"]["registers"][0], R"({"first": 1, "last": 32, "groups_per_unit": 8, "occupancy": 1})"_json);
  EXPECT_DOUBLE_EQ(row["last_wave_fill"].get<double>(), 340.0 / 660);
  for (const char* key : {"steps", "curves", "last_wave_fill"}) row.erase(key);
  EXPECT_EQ(row, R"({"architecture": "sm_90", "card": "h200", "label": null, "work_group": "32x8",
    "groups_per_unit": 5, "occupancy": 0.625, "occupancy_limit": ["registers"], "message": null, "estimate": false,
    "registers": 43, "scalar_registers": null, "shared_bytes": 4096, "spill_bytes": null, "sub_group_size": 32,
    "resource_limits": {"threads": 8, "groups": 32, "registers": 5, "shared": 45, "barriers": null},
    "units": 132, "grid_groups": 1000, "waves": 2, "groups_per_wave": 660, "last_wave_groups": 340})"_json);
}

TEST(ExplorationJson, PromisesNothingToARefusedShape) {
  Query query = query_on("h200");
  query.work_group = {{1, 2, 128}};
  const nlohmann::json row = json_row(query);
  EXPECT_EQ(row["groups_per_unit"], 0);
  EXPECT_THAT(row["message"].get<std::string>(), HasSubstr("along z"));
  EXPECT_TRUE(row["steps"].empty());
  EXPECT_TRUE(row["waves"].is_null());
  EXPECT_TRUE(row["curves"]["registers"].is_null());
}

TEST(ExplorationJson, HasNullsWhereTheKernelDidNotCompile) {
  const nlohmann::json row = json_row(failed_query());
  EXPECT_THAT(row["message"].get<std::string>(), HasSubstr("blur.cu(3)"));
  for (const char* key : {"groups_per_unit", "occupancy", "occupancy_limit", "registers", "shared_bytes", "waves"}) {
    EXPECT_TRUE(row.at(key).is_null()) << key;
  }
}

TEST(TidyTables, GiveEveryRowTheHeadersColumns) {
  Query full = query_on("sm_90");
  full.usage.registers = 32;
  const Exploration exploration = explore({query_on("h200"), full, failed_query()});
  const TidyTable rows = row_table(exploration);
  EXPECT_EQ(rows.header, row_table({}).header);
  EXPECT_THAT(rows.rows, testing::Each(testing::SizeIs(rows.header.size())));
  EXPECT_EQ(cell_of(rows, 0, "occupancy"), "0.625");
  EXPECT_EQ(cell_of(rows, 0, "resource_limits.shared"), "45");
  EXPECT_EQ(cell_of(rows, 0, "nearest_step"), "3 registers fewer gives 6 groups, not 5");
  EXPECT_EQ(cell_of(rows, 1, "occupancy_limit"), "threads;registers");
  EXPECT_EQ(cell_of(rows, 2, "groups_per_unit"), "");

  const TidyTable curves = curve_table(exploration);
  EXPECT_THAT(curves.header, testing::ElementsAre("architecture", "card", "label", "work_group", "axis", "first",
                                                  "last", "groups_per_unit", "occupancy", "estimate"));
  EXPECT_THAT(curves.rows.at(0),
              testing::ElementsAre("sm_90", "h200", "", "32x8", "threads", "1", "32", "32", "0.5", "false"));
}

}  // namespace warpsweep::occupancy
