#include "explain/counter_evidence.h"

#include <gtest/gtest.h>
#include <algorithm>
#include <cmath>

namespace warpsweep {
namespace {

// A copy of 512 MB that takes 1 ms.
struct CountedCopy {
  CountedCopy(double sectors_per_request, double dram_bytes, double dram_percent) {
    for (const auto& names : {traffic_counters(), activity_counters()})
      counters.add(names, std::vector<double>(names.size()));
    counters.add(
        {"gpu__time_duration.sum", "dram__bytes_read.sum", "dram__throughput.avg.pct_of_peak_sustained_elapsed",
         "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum",
         "smsp__warps_active.sum", "smsp__warps_issue_stalled_long_scoreboard.sum"},
        {1e6, dram_bytes, dram_percent, sectors_per_request, 1, 100, 80});
    traffic.useful_bytes = traffic.dram_bytes = 512e6;
    traffic.global_loads = {.requests = 1, .sectors = sectors_per_request, .fewest_sectors = 4};
  }

  std::string busiest() const { return find_bound(1000, 3, counters.busy_parts(traffic, 1000)).bound; }
  std::string wait() const { return counters.longest_wait(traffic, 997).value_or(Floor{}).name; }

  CounterEvidence counters;
  Traffic traffic;
};

TEST(CounterEvidence, BlamesThePatternWhereDramIsBusyWithUnusedBytes) {
  EXPECT_EQ(CountedCopy(4, 512e6, 90).busiest(), "bandwidth");
  EXPECT_EQ(CountedCopy(16, 3200e6, 90).busiest(), "access_pattern");
}

TEST(CounterEvidence, TellsWaitingForScatteredLoadsFromPlainLatency) {
  EXPECT_EQ(CountedCopy(32, 8500e6, 50).busiest(), "unexplained");
  EXPECT_EQ(CountedCopy(32, 8500e6, 50).wait(), "access_pattern");
  EXPECT_EQ(CountedCopy(4, 512e6, 20).wait(), "latency");
}

}  // namespace
TEST(CounterEvidence, AChipWithoutDramCountersHasNoFigureForThem) {
  CounterEvidence evidence;
  evidence.add(traffic_counters(), std::vector<double>(traffic_counters().size(), NAN));
  const std::vector<Metric> metrics = evidence.metrics();
  EXPECT_FALSE(std::ranges::find(metrics, "dram_bytes", &Metric::name)->value);
  EXPECT_EQ(evidence.remark_on("bandwidth"), "");
}

}  // namespace warpsweep
