#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "explain/counter_evidence.h"

namespace warpsweep {

TEST(CounterEvidence, AChipWithoutDramCountersHasNoFigureForThem) {
  CounterEvidence evidence;
  evidence.add(wanted_counters(), std::vector<double>(wanted_counters().size(), NAN));
  const std::vector<Metric> metrics = evidence.metrics();
  EXPECT_FALSE(std::ranges::find(metrics, "dram_bytes", &Metric::name)->value);
  EXPECT_EQ(evidence.remark_on(Cause::bandwidth), "");
}

TEST(CounterEvidence, BytesBeyondThoseThatTheThreadsNeedAreWaste) {
  CounterEvidence counters;
  counters.add({"dram__bytes_read.sum", "smsp__warps_active.sum", "smsp__warps_issue_stalled_long_scoreboard.sum"},
               {90e6, 100, 70});
  Evidence evidence{.costs = {{CardPart::dram, Cause::bandwidth, 30, Cause::access_pattern, 10}}};
  counters.correct(evidence, 1000);
  EXPECT_DOUBLE_EQ(evidence.costs.at(0).time_us, 90);
  EXPECT_DOUBLE_EQ(evidence.costs.at(0).waste_us, 70);
  EXPECT_DOUBLE_EQ(evidence.readings.waiting_share, 0.7);
  EXPECT_EQ(counters.remark_on(Cause::none), " (counted: its warps wait for loads for 70% of their time)");
}

}  // namespace warpsweep
