#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/scratch_folder.h"
#include "study/catalogue.h"
#include "sweep/contest.h"
#include "sweep/simulated_bench.h"

namespace warpsweep {
namespace {

struct SimulatedContest : testing::Test {
  std::vector<Row> run(int variants, std::vector<Row> earlier = {}) {
    const ScratchFolder folder;
    folder.write("k.cl", "");
    const std::string config =
        fmt::format(R"json({{"kernel": {{"file": "k.cl", "name": "k"}}, "parameters": {{"v": "range({})"}},
        "work_group": 32, "groups": 1,
        "arguments": [{{"name": "v", "type": "i32", "value": "v"}}, {{"name": "out", "type": "i32", "count": 32, "role": "output"}}]}})json",
                    variants);
    const Study study = load_studies({folder.write("c.json", config)}).front();
    return Contest(session, problem_spaces_of(study, session.device, options).front(), {}, std::move(earlier)).run();
  }

  static std::int64_t winner(const std::vector<Row>& rows) {
    return std::ranges::min(rows, {}, [](const Row& row) { return row.time ? row.median_us() : INFINITY; }).variant;
  }

  SimulatedBench bench;
  SweepOptions options{.final_s = 60};
  Session session{{.backend = "opencl",
                   .clock_mhz = 1500,
                   .max_threads = 1024,
                   .max_work_group = {{1024, 1, 1}},
                   .memory_bytes = 1 << 20,
                   .max_buffer_bytes = 1 << 20},
                  options,
                  bench,
                  bench,
                  &bench};
};

TEST_F(SimulatedContest, SpendsItsSamplesOnTheContenders) {
  bench.noise = 0.03;
  bench.true_time_us = [](int variant) { return variant == 70 || variant == 3 ? 100 - variant / 20.0 : 200; };
  EXPECT_EQ(winner(run(100)), 70);
  EXPECT_EQ(bench.samples_of[50], 1 + first_look);
  EXPECT_GT(bench.samples_of[70], 3 * first_look);
}

TEST_F(SimulatedContest, IsNotFooledByADeviceThatSlowsDown) {
  bench.true_time_us = [&](int variant) {
    return (variant == 90 ? 90 : 100 + variant) * (bench.samples > 300 ? 1.5 : 1);
  };
  const std::vector<Row> rows = run(100);
  EXPECT_EQ(winner(rows), 90);
  EXPECT_THAT(rows[90].notes, testing::Contains(testing::HasSubstr("drifted by")));
}

TEST_F(SimulatedContest, CrownsNoVariantThatTheMajorityContradicts) {
  bench.true_time_us = [](int variant) { return variant == 0 ? 1000 : 100 + 10 * variant; };
  bench.output = [](int variant) { return variant <= 12 ? variant : 0; };  // More kinds than it can keep.
  const std::vector<Row> rows = run(40);
  EXPECT_EQ(winner(rows), 13);
  for (const Row& row : rows)
    EXPECT_EQ(row.status, row.variant > 0 && row.variant <= 12 ? Status::wrong_result : Status::ok);
}

TEST_F(SimulatedContest, DoesNotLetASearchMakeAMajorityOfFastWrongVariants) {
  bench.true_time_us = [](int variant) { return variant >= 90 ? 10 : 100 + variant; };
  bench.output = [](int variant) { return variant >= 90 ? 1 : 0; };
  options.strategy = Strategy::guided;
  options.budget = 45;
  for (options.seed = 1; options.seed <= 5; ++options.seed) {
    for (const Row& row : run(120)) EXPECT_EQ(row.status, row.variant >= 90 ? Status::wrong_result : Status::ok);
  }
}

TEST_F(SimulatedContest, LosesOneRowToAFaultWhileSampling) {
  bench.true_time_us = [](int variant) { return 100 + 10 * variant; };
  bench.before_sample = [&](int variant) {
    if (variant == 0 && bench.samples_of[0] == 4) throw RowFailure(Status::fault, "staged");
  };
  const std::vector<Row> rows = run(5);
  EXPECT_EQ(rows[0].status, Status::fault);
  EXPECT_EQ(std::ranges::count_if(rows, &Row::is_timed), 4);
  EXPECT_EQ(winner(rows), 1);
}

TEST_F(SimulatedContest, MeasuresOnlyContendersAndMissingRowsOnResuming) {
  bench.true_time_us = [](int variant) { return 100 + 10 * variant; };
  std::vector<Row> rows = run(6);
  rows.pop_back();
  bench.samples_of.clear();
  EXPECT_EQ(run(6, rows).size(), 6);
  EXPECT_THAT(bench.samples_of, testing::ElementsAre(testing::Key(0), testing::Key(5)));
}

TEST_F(SimulatedContest, MeasuresTheEnergyThatAnInterruptedRunLeftOut) {
  bench.true_time_us = [](int variant) { return 100 + 50 * variant; };
  const std::vector<Row> without_energy = run(3);
  options.measures_energy = true;
  EXPECT_THAT(run(3, without_energy),
              testing::Each(testing::Field(
                  &Row::energy, testing::Optional(testing::Field(&Energy::watts, SimulatedBench::power_watts)))));
}

TEST_F(SimulatedContest, ReadsThePowerOfTheMostFrugalUntilTheirEnergiesAreKnown) {
  options.measures_energy = true;
  options.objective = Objective::energy;
  bench.true_time_us = [](int variant) { return variant == 2 ? 50 : 100; };
  std::map<int, int> readings;
  // The first reading flatters variant 0, and the fastest takes the most energy.
  bench.read_watts = [&](int variant) {
    return ++readings[variant] == 1 && variant == 0 ? 198 : std::array{208, 200, 600}.at(variant);
  };
  const std::vector<Row> rows = run(3);
  EXPECT_EQ(std::ranges::min(rows, {}, &Row::cost).variant, 1);
  EXPECT_THAT(rows[0].energy.value_or(Energy{}).samples_watts,
              testing::AllOf(testing::SizeIs(first_look), testing::Each(208)));
  EXPECT_EQ(readings[2], 1);
}

TEST_F(SimulatedContest, HoldsTheClockAgainstTheHighestItHasSeen) {
  bench.state = {.clock_mhz = 1750};
  EXPECT_FALSE(run(2).front().is_disturbed);
  bench.state = {.clock_mhz = 1500};
  EXPECT_THAT(run(2).front().notes, testing::Contains(testing::HasSubstr("85% of its 1750 MHz")));
}

}  // namespace

}  // namespace warpsweep
