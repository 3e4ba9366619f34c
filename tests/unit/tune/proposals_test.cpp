#include "commands/tune/proposals.h"

#include <gmock/gmock.h>

#include <deque>

#include "tune/launches.h"

namespace warpsweep {
namespace {

using testing::ElementsAre;

// The first class is the saved one.
class Table {
 public:
  Table(const KernelTraits& traits, const std::vector<capture::Geometry>& launches, bool wants_whole_groups = false)
      : launch_{.geometry = launches.front()} {
    for (const capture::Geometry& each : launches) kernel_.classes.push_back(launches_of(each, 10, 100));
    freedom = freedom_of(launch_, traits, kernel_, {}, wants_whole_groups);
  }

  std::vector<std::int64_t> widths() const {
    std::vector<std::int64_t> all;
    all.reserve(freedom.shapes.size());
    for (const capture::Sizes& shape : freedom.shapes) all.push_back(shape[0]);
    return all;
  }

  // A time of 0 stands for a wrong output.
  Proposals after_sweep(const std::map<std::int64_t, double>& times_us) {
    std::vector<const Row*> rows;
    for (const auto& [width, time_us] : times_us) {
      Row& row = rows_.emplace_back(
          Row{.work_group = {{width, 1, 1}}, .check = {Verified::reference}, .time = Time{{time_us}, time_us}});
      row.is_baseline = row.work_group.sizes == launch_.geometry.work_group;
      if (time_us == 0) row.fail(Status::wrong_result, "");
      rows.push_back(&row);
    }
    return propose({launch_, freedom, kernel_, kernel_.classes, rows});
  }

  KernelProfile kernel() const { return kernel_; }

  Freedom freedom;

 private:
  capture::RecordedLaunch launch_;
  KernelProfile kernel_;
  std::deque<Row> rows_;
};

std::vector<std::int64_t> widths_in(const Proposals& proposals) {
  std::vector<std::int64_t> all;
  all.reserve(proposals.candidates.size());
  for (const Prospect& each : proposals.candidates) all.push_back(each.proposal.work_group[0]);
  return all;
}

TEST(Freedom, WithoutATestOfTheIndexAShapeDividesEveryGrid) {
  EXPECT_THAT(Table(elementwise(false), {line(8192, 32), line(8192 + 256, 32)}).widths(),
              ElementsAre(32, 64, 128, 256));
}

TEST(Freedom, AGridIsRoundedUpInOpenCLOnlyIfNothingDividesIt) {
  EXPECT_EQ(Table(elementwise(true), {line(8192, 32), line(8000, 32)}, true).freedom.divisors[0], 64);
  EXPECT_THAT(Table(elementwise(true), {line(100003, 1)}, true).widths(), testing::Contains(256));
  EXPECT_EQ(Table(elementwise(false), {line(100003, 1)}, true).freedom.tie, Tie::nothing_fits);
}

TEST(Freedom, WhereSurplusThreadsMightGoUnseenTheLaunchMustEndWithTheItems) {
  const auto rounds_up = [](const std::set<std::uint64_t>& known, const std::set<std::uint64_t>& scales = {}) {
    KernelTraits traits = elementwise(true);
    traits.always_writes_an_output = false;
    traits.tested_numbers = known;
    traits.tested_scales = scales;
    return Table(traits, {line(100032, 32)}).freedom.rule.may_round_up[0];
  };
  EXPECT_TRUE(rounds_up({100003}));
  EXPECT_TRUE(rounds_up({400012}, {4}));
  EXPECT_FALSE(rounds_up({400012}));
  EXPECT_TRUE(rounds_up({1000, 100}));
  EXPECT_FALSE(rounds_up({100033}));
  EXPECT_FALSE(rounds_up({150000}));
  EXPECT_FALSE(rounds_up({}));
}

TEST(Freedom, ThreadsThatShareABarrierStayTogether) {
  KernelTraits traits = elementwise(false);
  traits.has_barrier = true;
  EXPECT_THAT(Table(traits, {line(8192, 256)}).widths(), ElementsAre(256, 512, 1024));
  EXPECT_EQ(Table(traits, {line(256, 256)}).freedom.tie, Tie::whole_groups);
}

TEST(Freedom, AGroupOutgrowsNoArrayThatItsThreadsIndex) {
  KernelTraits traits = elementwise(false);
  traits.has_shared_memory = traits.shares_by_thread = true;
  traits.shared_items = 512;
  EXPECT_THAT(Table(traits, {line(8192, 256)}).widths(), ElementsAre(256, 512));
  EXPECT_EQ(Table(traits, {line(8192, 512)}).freedom.tie, Tie::array_too_small);
}

TEST(Freedom, ThreadsThatRepeatEachOtherAreNotParted) {
  EXPECT_EQ(Table(elementwise(true), {{{4096, 8, 1}, capture::Sizes{32, 8, 1}, 0, 2}}).freedom.tie, Tie::repeats_work);
}

TEST(Freedom, OnlyExactEvidenceOfAStrideDropsThreads) {
  KernelTraits traits;
  traits.axes[0] = {.reads_thread = true, .reads_group = true};
  EXPECT_EQ(Table(traits, {line(8192, 256)}).freedom.tie, Tie::compiled_in);
  traits.axes[0].strides_over_group = true;
  const capture::Proposal narrower{{64, 1, 1}, Table(traits, {line(8192, 256)}).freedom.rule};
  EXPECT_EQ(narrower.geometry_for(line(8192, 256)), line(2048, 64));
  traits.is_exact = false;
  EXPECT_EQ(std::ranges::min(Table(traits, {line(8192, 256)}).widths()), 256);
}

TEST(Proposals, TheThreeFastestThatGainEnough) {
  Table table(elementwise(false), {line(8192, 32)});
  EXPECT_THAT(widths_in(table.after_sweep({{32, 100}, {64, 80}, {128, 50}, {256, 60}, {512, 70}})),
              ElementsAre(128, 256, 512));
  EXPECT_THAT(widths_in(table.after_sweep({{32, 100}, {64, 98}})), ElementsAre());
}

TEST(Proposals, RoundingUpNeedsSurplusThreadsThatDidNoHarm) {
  Table table(elementwise(true), {line(8192, 32), line(8000, 32)});
  EXPECT_THAT(widths_in(table.after_sweep({{32, 100}, {64, 80}, {128, 50}})), ElementsAre(64));
  EXPECT_THAT(widths_in(table.after_sweep({{32, 100}, {64, 80}, {96, 0}, {128, 50}})), ElementsAre(64));
  EXPECT_THAT(widths_in(table.after_sweep({{32, 100}, {64, 80}, {96, 99}, {128, 50}})), ElementsAre(128, 64));
}

TEST(Proposals, OneWrongShapeOfTheSameThreadsRulesOutAll) {
  const Proposals proposals = Table(elementwise(false), {line(8192, 32)}).after_sweep({{32, 100}, {64, 0}, {128, 50}});
  EXPECT_EQ(proposals.tie, Tie::depends_on_timing);
  EXPECT_TRUE(proposals.candidates.empty());
}

TEST(Proposals, ALaunchOfAnotherShapeCountsWithItsOwnGain) {
  Table table(elementwise(false), {line(8192, 128), line(8192, 32)});
  EXPECT_DOUBLE_EQ(table.after_sweep({{32, 100}, {128, 25}}).candidates.at(0).saved_us(), 750);
}

TEST(Trials, OneThatDiffersGivesWayAndTheProgramsTimesDecide) {
  Table table(elementwise(false), {line(8192, 32), line(4096, 32)});
  const Proposals swept = table.after_sweep({{32, 100}, {128, 50}, {256, 60}, {512, 70}});
  KernelProfile tried = table.kernel();
  for (LaunchClass& each : tried.classes) {
    each.trials = {{{3, 0, 0, 100, 10}, {3, 0, 0, 100, 80}, {3, 0, 0, 100, 50}}};
    each.last_tried = each.launches;
  }
  tried.classes[1].trials[0].differed = 1;
  Proposals proposals = swept;
  take_trials(proposals, tried, RunEnd::well);
  EXPECT_THAT(widths_in(proposals), ElementsAre(512, 256));
  EXPECT_EQ(proposals.candidates[0].checked_launches(), 6);
  EXPECT_DOUBLE_EQ(proposals.candidates[0].saved_us(), 1000);

  EXPECT_TRUE(proposals.candidates[0].is_confirmed());

  take_trials(proposals = swept, tried, RunEnd::early);
  EXPECT_FALSE(proposals.candidates.at(0).is_confirmed());
  take_trials(proposals = swept, tried, RunEnd::by_fault);
  EXPECT_THAT(widths_in(proposals), ElementsAre());
  tried.classes[0].last_tried = 1;
  take_trials(proposals = swept, tried, RunEnd::well);
  EXPECT_FALSE(proposals.candidates.at(0).is_confirmed());
}

}  // namespace
}  // namespace warpsweep
