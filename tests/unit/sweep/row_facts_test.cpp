#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sweep/row_facts.h"

namespace warpsweep {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(RowFacts, AClockThatIsAlwaysLowGivesATimeWithAWarning) {
  Row row;
  row.set_samples({5, 6, 7});
  add_card_notes(row, {.clock_mhz = 1975}, 1980);
  EXPECT_FALSE(row.is_disturbed);
  add_card_notes(row, {.clock_mhz = 1000}, 1980);
  EXPECT_TRUE(row.is_disturbed);
  EXPECT_THAT(row.notes, ElementsAre(HasSubstr("about 50% of its 1980 MHz")));
  EXPECT_EQ(row.median_us(), 6);
}

TEST(RowFacts, ARateAboveTheBusIsFlaggedOnlyWhereTheBusIsKnown) {
  const Plan plan{.buffers = {{.pitch_bytes = 1 << 30}}};
  Row row{.time = Time{.gb_per_s = 5000}};
  add_cache_notes(row, plan, {.cache_bytes = 1 << 20});
  EXPECT_TRUE(row.notes.empty());
  add_cache_notes(row, plan, {.cache_bytes = 1 << 20, .bus_gb_per_s = 3352});
  EXPECT_THAT(row.notes, ElementsAre(HasSubstr("exceeds the bus's 3352")));
}

TEST(RowFacts, AnUnknownChipGetsNoGuessedOccupancy) {
  Row row;
  add_resources(row, {.registers = 32, .shared_bytes = 0}, {.work_group = {{128, 1, 1}}}, {.architecture = "sm_999"});
  EXPECT_EQ(row.resources.registers, 32);
  EXPECT_FALSE(row.resources.occupancy);
}

}  // namespace warpsweep
