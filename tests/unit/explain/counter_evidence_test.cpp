#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "explain/counter_evidence.h"

namespace warpsweep {

TEST(CounterEvidence, AChipWithoutDramCountersHasNoFigureForThem) {
  CounterEvidence evidence;
  evidence.add(traffic_counters(), std::vector<double>(traffic_counters().size(), NAN));
  const std::vector<Metric> metrics = evidence.metrics();
  EXPECT_FALSE(std::ranges::find(metrics, "dram_bytes", &Metric::name)->value);
  EXPECT_EQ(evidence.remark_on("bandwidth"), "");
}

}  // namespace warpsweep
