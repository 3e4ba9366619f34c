#include <gmock/gmock.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "explain/advice.h"
#include "explain/finding.h"

namespace warpsweep {
namespace {

using testing::HasSubstr;

// A counted launch of 1000 groups that takes 103 µs, 3 of them to start.
Evidence with_costs(std::vector<Cost> costs) {
  return {.time_us = 103,
          .launch_us = 3,
          .units = 100,
          .groups = 1000,
          .resident_warps = 32,
          .basis = Basis::machine_code,
          .costs = std::move(costs),
          .timeline = {.busy_units_share = 0.99, .resident_share = 0.9},
          .thinning = {.was_tried = true}};
}

TEST(Finding, BlamesAWasteOnlyWhereItIsMuchOfTheLoad) {
  EXPECT_EQ(find_bound(with_costs({{CardPart::l1, Cause::shared_bandwidth, 90, Cause::bank_conflicts, 10}})).bound(),
            "shared_bandwidth");
  EXPECT_EQ(find_bound(with_costs({{CardPart::l1, Cause::shared_bandwidth, 90, Cause::bank_conflicts, 60}})).bound(),
            "bank_conflicts");
}

TEST(Finding, SeesNoTailInTheStartAndEndOfAVeryShortKernel) {
  Evidence evidence = with_costs({{CardPart::dram, Cause::bandwidth, 1}});
  evidence.timeline = {.busy_units_share = 0.8, .resident_share = 0.35, .longest_group_share = 0.7};
  EXPECT_EQ(find_bound(evidence).bound(), "tail");
  evidence.time_us = 5.9;
  EXPECT_NE(find_bound(evidence).bound(), "tail");
}

TEST(Finding, NeverClaimsTheWholeTime) {
  EXPECT_EQ(find_bound(with_costs({{CardPart::fp64, Cause::compute, 110}})).explanation,
            "keeps the fp64 units busy about all of the time");
}

TEST(Finding, StatesNoDramShareOfScatteredAccesses) {
  EXPECT_THAT(find_bound(with_costs({{CardPart::dram, Cause::bandwidth, 92.7, Cause::access_pattern, 70}})).explanation,
              testing::Not(HasSubstr("%")));
  EXPECT_EQ(find_bound(with_costs({{CardPart::dram, Cause::bandwidth, 92.7}})).explanation,
            "reaches 90% of DRAM bandwidth");
}

TEST(Finding, DropsAFloorThatTheTimeRefutes) {
  const Finding finding =
      find_bound(with_costs({{CardPart::dram, Cause::bandwidth, 300}, {CardPart::l2, Cause::cache_bandwidth, 80}}));
  EXPECT_EQ(finding.bound(), "cache_bandwidth");
  EXPECT_EQ(finding.limits.size(), 2);
}

TEST(Overstatement, AStatedCostThatTheWinnerRefutesBindsNoRival) {
  const std::vector<Cost> stated{{CardPart::l2, Cause::cache_bandwidth, 100}, {CardPart::dram, Cause::bandwidth, 20}};
  Overstatement overstatement;
  overstatement.discounted(stated, 50);
  const Finding rival = find_bound(with_costs(overstatement.discounted(stated, 103)));
  EXPECT_EQ(rival.bound(), "unexplained");
  EXPECT_THAT(rival.explanation, HasSubstr("for bandwidth 19%"));
}

TEST(Overstatement, NoRivalNeedsLongerForTheSameStatedWorkThanTheWinnerTakes) {
  const std::vector<Cost> stated{{CardPart::dram, Cause::bandwidth, 100}};
  Overstatement overstatement;
  EXPECT_DOUBLE_EQ(overstatement.discounted(stated, 80).at(0).time_us, 80);
  EXPECT_DOUBLE_EQ(overstatement.discounted(stated, 103).at(0).time_us, 80);
  EXPECT_DOUBLE_EQ(Overstatement().discounted(stated, 103).at(0).time_us, 100);
}

TEST(Finding, ClaimsLatencyOnlyOnEvidence) {
  Evidence evidence = with_costs({{CardPart::dram, Cause::bandwidth, 20}});
  EXPECT_EQ(find_bound(evidence).bound(), "unexplained");
  EXPECT_THAT(find_bound(evidence).explanation, HasSubstr("bandwidth 19%"));
  evidence.thinning = {true, 8, 4, 1.05};
  EXPECT_EQ(find_bound(evidence).bound(), "unexplained");
  evidence.thinning.slowdown = 1.9;
  EXPECT_EQ(find_bound(evidence).bound(), "latency");
  evidence.costs.push_back({CardPart::tensor, Cause::tensor, 72});
  EXPECT_EQ(find_bound(evidence).bound(), "tensor");
}

TEST(Finding, BlamesNoWaitingWhereTheTensorWorkIsUnknown) {
  Evidence evidence = with_costs({{CardPart::dram, Cause::bandwidth, 20}});
  evidence.thinning = {true, 8, 4, 1.9};
  evidence.has_unpriced_products = true;
  EXPECT_EQ(find_bound(evidence).bound(), "unexplained");
  EXPECT_THAT(find_bound(evidence).explanation, HasSubstr("tensor instructions have no measured ceiling"));
}

TEST(Finding, AsksForStampsBeforeItBlamesAnythingUnsaturated) {
  Evidence evidence = with_costs({{CardPart::dram, Cause::bandwidth, 55, Cause::access_pattern, 50}});
  evidence.timeline = {};
  EXPECT_TRUE(find_bound(evidence).wants_timeline);
  evidence.timeline = {.busy_units_share = 0.55, .resident_share = 0.5};
  EXPECT_EQ(find_bound(evidence).bound(), "tail");
}

TEST(Finding, AddsUpTheLimitsOfKernelsThatTakeTurns) {
  const auto costs_with = [](const char* second) {
    return with_costs({{CardPart::dram, Cause::bandwidth, 41.2, Cause::none, 0, {"sort.cu", 3, "merge"}},
                       {CardPart::logic, Cause::integer, 5, Cause::none, 0, {"sort.cu", 4, "merge"}},
                       {CardPart::logic, Cause::integer, 36.05, Cause::none, 0, {"sort.cu", 9, second}}});
  };
  EXPECT_EQ(find_bound(costs_with("merge")).bound(), "unexplained");
  const Finding finding = find_bound(costs_with("tiles"));
  EXPECT_EQ(finding.bound(), "bandwidth");
  EXPECT_EQ(finding.explanation,
            "runs kernels that meet different limits: of its time, it needs 40% for bandwidth in merge and 35% for "
            "integer in tiles");
}

TEST(Finding, LetsNoSmallKernelBlurTheLimitOfALargeOne) {
  const Evidence evidence = with_costs({{CardPart::fp64, Cause::compute, 82.4, Cause::none, 0, {"", 0, "large"}},
                                        {CardPart::logic, Cause::integer, 3, Cause::none, 0, {"", 0, "small"}}});
  EXPECT_EQ(find_bound(evidence).explanation, "keeps the fp64 units busy 80% of the time");
}

TEST(Advice, NamesTheLineAndTheNextFloor) {
  const Evidence evidence =
      with_costs({{CardPart::l2_writes,
                   Cause::cache_bandwidth,
                   95,
                   Cause::access_pattern,
                   90,
                   {"turn.cu", 14},
                   "stores 32 sectors"},
                  {CardPart::dram, Cause::bandwidth, 20.6, Cause::access_pattern, 0, {"turn.cu", 12}}});
  const std::vector<Advice> advice = advice_for(find_bound(evidence), evidence);
  ASSERT_EQ(advice.size(), 1);
  EXPECT_EQ(advice[0].line, 14);
  EXPECT_THAT(advice[0].text, testing::StartsWith("stores 32 sectors; let neighbouring threads"));
  EXPECT_NEAR(advice[0].speedup_at_most.value_or(0), 5, 0.01);
}

std::vector<Advice> advice_on(std::vector<Cost> costs) {
  const Evidence evidence = with_costs(std::move(costs));
  return advice_for(find_bound(evidence), evidence);
}

TEST(Advice, WidensNarrowAccessesUnlessTheKernelIsAtItsRoof) {
  const auto copy_in = [](double time_us) {
    return advice_on({{CardPart::dram,
                       Cause::bandwidth,
                       time_us,
                       Cause::access_pattern,
                       0,
                       {"copy.cu", 4},
                       "",
                       Habit::narrow_access,
                       "loads 4 bytes a thread"}});
  };
  const Advice below = copy_in(79.4).at(0);
  EXPECT_THAT(below.text, testing::StartsWith("loads 4 bytes a thread; let each thread move 16 bytes"));
  EXPECT_NEAR(below.speedup_expected.value_or(0), 1.25, 0.01);
  const std::vector<Advice> at_roof = copy_in(96);
  ASSERT_EQ(at_roof.size(), 1);
  EXPECT_THAT(at_roof[0].text, testing::StartsWith("is at the device's roof for DRAM bandwidth"));
  EXPECT_EQ(at_roof[0].speedup_expected, std::nullopt);
}

TEST(Advice, HasACureForEachHabit) {
  EXPECT_THAT(advice_on({{CardPart::l1,
                          Cause::l1_bandwidth,
                          90,
                          Cause::access_pattern,
                          70,
                          {"a.cu", 4},
                          "loads 24 sectors",
                          Habit::neighbouring_fields}})
                  .at(0)
                  .text,
              HasSubstr("array of structs"));
  EXPECT_THAT(
      advice_on({{CardPart::fp64, Cause::compute, 99, Cause::none, 0, {"a.cu", 4}, "", Habit::passing_through_double}})
          .at(0)
          .text,
      HasSubstr("0.5f"));
}

TEST(Advice, IsLeftOutWhereAnotherLimitIsAsHigh) {
  const std::vector<Advice> advice = advice_on({{CardPart::l1, Cause::shared_bandwidth, 99, Cause::bank_conflicts, 90},
                                                {CardPart::dram, Cause::bandwidth, 100}});
  ASSERT_EQ(advice.size(), 1);
  EXPECT_THAT(advice[0].text, HasSubstr("roof"));
}

TEST(Advice, SaysHowToGetALine) {
  const Cost cost{CardPart::l1,    Cause::shared_bandwidth, 90, Cause::bank_conflicts, 80,
                  {"", 0, "turn"}, "takes 32.0 passes"};
  EXPECT_THAT(advice_on({cost}).at(0).text,
              testing::AllOf(testing::StartsWith("takes 32.0 passes; pad"), HasSubstr("-lineinfo")));
}

TEST(Finding, NeedsNoCountsWhereTheTimeFollowsTheWarps) {
  Evidence evidence = with_costs({{CardPart::dispatch, Cause::dispatch, 1}});
  evidence.basis = Basis::stated;
  evidence.timeline = {};
  evidence.thinning = {};
  EXPECT_TRUE(find_bound(evidence).wants_thinning);
  evidence.thinning = {true, 8, 4, 1.6};
  EXPECT_EQ(find_bound(evidence).bound(), "unexplained");
  evidence.thinning.slowdown = 1.95;
  EXPECT_EQ(find_bound(evidence).bound(), "latency");
  evidence.groups = 1;
  EXPECT_THAT(
      advice_for(find_bound(evidence), evidence).at(0).text,
      testing::StartsWith("has 1 group for 100 units, which leaves the card 99% idle; split the work among 100"));
}

TEST(Finding, BlamesNoNeededTrafficWhereFewerWarpsAreFaster) {
  Evidence evidence = with_costs({{CardPart::dram, Cause::bandwidth, 58, Cause::access_pattern, 15}});
  evidence.thinning = {true, 8, 4, 0.4};
  EXPECT_EQ(find_bound(evidence).bound(), "unexplained");
  evidence.costs.push_back({CardPart::l1, Cause::l1_bandwidth, 38, Cause::access_pattern, 30});
  EXPECT_EQ(find_bound(evidence).bound(), "access_pattern");
}

TEST(Finding, TakesStallsForLatencyUnlessFewerWarpsDoAsWell) {
  Evidence evidence = with_costs({{CardPart::issue, Cause::issue, 40}});
  evidence.thinning = {true, 8, 4, 1.4};
  EXPECT_EQ(find_bound(evidence).bound(), "unexplained");
  evidence.readings = {.waiting_share = 0.7};
  EXPECT_EQ(find_bound(evidence).bound(), "latency");
  evidence.thinning.slowdown = 1.05;
  EXPECT_EQ(find_bound(evidence).bound(), "unexplained");
}

TEST(Finding, NamesLatencyWhereSomeNeedForWarpsAndTheChainsAgree) {
  Evidence evidence = with_costs({{CardPart::issue, Cause::issue, 40}, {CardPart::waits, Cause::latency, 45}});
  evidence.thinning = {true, 8, 4, 1.4};
  EXPECT_EQ(find_bound(evidence).bound(), "latency");
  evidence.thinning.slowdown = 1.1;
  EXPECT_EQ(find_bound(evidence).bound(), "unexplained");
}

TEST(Finding, TakesNoSmallGroupsForStragglers) {
  Evidence evidence = with_costs({{CardPart::issue, Cause::issue, 8, Cause::divergence, 6.5}});
  evidence.timeline = {.busy_units_share = 0.94, .resident_share = 0.15, .longest_group_share = 0.96};
  EXPECT_EQ(find_bound(evidence).bound(), "unexplained");
  evidence.costs[0].waste_us = 0;
  EXPECT_EQ(find_bound(evidence).bound(), "tail");
}

TEST(Advice, OffersNoSmallerGroupsToThreadsThatWaitForThemselves) {
  Evidence evidence = with_costs({{CardPart::waits, Cause::latency, 95}});
  evidence.groups = 60;
  evidence.timeline = {.busy_units_share = 0.6, .resident_share = 0.98};
  EXPECT_THAT(advice_for(find_bound(evidence), evidence).at(0).text, HasSubstr("smaller groups would not help"));
}

TEST(Advice, TellsWhereToStopLoadingAhead) {
  Evidence evidence = with_costs({{CardPart::l2, Cause::cache_bandwidth, 20}});
  evidence.thinning = {true, 8, 4, 1.8};
  EXPECT_THAT(advice_for(find_bound(evidence), evidence).at(0).text, HasSubstr("registers lower the occupancy"));
}

TEST(Advice, WidensAStreamThatWaits) {
  Evidence evidence = with_costs({{CardPart::dram,
                                   Cause::bandwidth,
                                   48.5,
                                   Cause::access_pattern,
                                   0,
                                   {"relu.cu", 4},
                                   "",
                                   Habit::narrow_access,
                                   "loads 2 bytes a thread"}});
  evidence.thinning = {true, 8, 4, 1.8};
  const Advice advice = advice_for(find_bound(evidence), evidence).at(0);
  EXPECT_THAT(advice.text, testing::StartsWith("loads 2 bytes a thread; let each thread move 16 bytes"));
  EXPECT_NEAR(advice.speedup_expected.value_or(0), 1.9, 0.02);
}

TEST(Advice, ForecastsNothingForAddressesThatComeFromData) {
  const Advice advice = advice_on({{CardPart::l2,
                                    Cause::cache_bandwidth,
                                    95,
                                    Cause::access_pattern,
                                    80,
                                    {"find.cu", 4},
                                    "loads 24 sectors",
                                    Habit::irregular_addresses}})
                            .at(0);
  EXPECT_THAT(advice.text, HasSubstr("sort the work"));
  EXPECT_EQ(advice.speedup_expected, std::nullopt);
}

// What an H100 gave for the corpus in scripts/bench/causes.
TEST(Finding, IsRightOnTheRecordedCorpus) {
  std::map<std::string, std::vector<std::string>> outcomes;
  double kernels = 0;
  for (const std::string part : {"seen", "unseen", "subtle", "seen_cubins", "unseen_cubins", "subtle_cubins"}) {
    std::ifstream file(TEST_DATA_DIR "/evidence/" + part + ".jsonl");
    for (std::string text; std::getline(file, text); ++kernels) {
      const auto line = nlohmann::json::parse(text);
      const Evidence evidence = evidence_from(line["evidence"]);
      const Finding finding = find_bound(evidence);
      const bool is_right = std::ranges::count(line["bounds"].get<std::vector<std::string>>(), finding.bound()) > 0;
      const char* const miss = finding.named.empty() ? "unexplained" : "wrong";
      outcomes[is_right ? "right" : miss].push_back(line["name"]);
      const std::vector<Advice> advice = advice_for(finding, evidence);
      if (!is_right) continue;
      const double gain = line["twin_gain"];
      ASSERT_FALSE(advice.empty()) << line["name"];
      EXPECT_LE(gain, 1.1 * std::ranges::max(advice, {}, &Advice::speedup_at_most).speedup_at_most.value_or(1))
          << line["name"];
      if (const auto expected = advice.front().speedup_expected; expected && gain > 1)
        outcomes[std::max(gain / *expected, *expected / gain) <= 1.5 ? "near" : "far"].push_back(line["name"]);
    }
  }
  EXPECT_GE(kernels, 60);
  EXPECT_GE(outcomes["near"].size(), 3 * outcomes["far"].size()) << testing::PrintToString(outcomes["far"]);
  EXPECT_GE(static_cast<double>(outcomes["right"].size()), 0.9 * kernels);
  EXPECT_LE(static_cast<double>(outcomes["wrong"].size()), 0.02 * kernels) << testing::PrintToString(outcomes["wrong"]);
}

}  // namespace
}  // namespace warpsweep
