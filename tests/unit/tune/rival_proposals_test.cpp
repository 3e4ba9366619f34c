#include "commands/tune/rival_proposals.h"

#include <gmock/gmock.h>

#include <deque>

#include "commands/tune/register_caps.h"
#include "commands/tune/triton_trials.h"
#include "ptx/declarations.h"
#include "tune/launches.h"

namespace warpsweep {
namespace {

using testing::ElementsAre;
using testing::Pair;

std::vector<std::pair<std::int64_t, std::int64_t>> groups_and_caps(const occupancy::Usage& usage) {
  std::vector<std::pair<std::int64_t, std::int64_t>> all;
  for (const capture::LaunchBounds& each : bounds_to_try(occupancy::require_target("sm_90").architecture, usage))
    all.emplace_back(each.groups, each.max_registers);
  return all;
}

TEST(RegisterCaps, AreTheStepsOfOccupancyDownToHalfAndOneWithRoom) {
  EXPECT_THAT(groups_and_caps({256, 71}), ElementsAre(Pair(4, 64), Pair(5, 48), Pair(6, 40), Pair(1, 255)));
  EXPECT_THAT(groups_and_caps({256, 32}), ElementsAre(Pair(4, 64)));
}

TEST(RegisterCaps, DoNotFallWhereSharedMemoryIsTheLimit) {
  EXPECT_THAT(groups_and_caps({256, 64, 100 << 10}), ElementsAre(Pair(1, 255)));
}

TEST(RegisterCaps, CoverNoLargerGroup) {
  capture::Proposal proposal{.work_group = {256, 1, 1}, .bounds = capture::LaunchBounds{256, 4, 64}};
  EXPECT_EQ(proposal.change_for(line(4096, 256)), line(4096, 256));
  EXPECT_EQ(proposal.geometry_for(line(4096, 512)), std::nullopt);
  proposal.work_group[0] = 512;
  EXPECT_EQ(proposal.geometry_for(line(4096, 512)), std::nullopt);
}

TEST(RegisterCaps, OnlyAKernelThatSharesNothingWithItsModuleStandsAlone) {
  const auto stands_alone = [](const std::string& body) {
    const std::string module = R"(.extern .func vprintf(); .extern .func elsewhere();
        .const .b8 table[8]; .global .b8 __cudart_i2opi_f[8]; .extern .shared .b8 staged[];
        .func reader() { ld.const.u8 %r, [table]; } .func pure() { ret; } .entry k() {)";
    return ptx::read_declarations(module + body + "}").kernels.at(0).stands_alone;
  };
  EXPECT_TRUE(stands_alone("call pure; call vprintf; mov.u64 %a, __cudart_i2opi_f; mov.u32 %b, staged;"));
  EXPECT_FALSE(stands_alone("call reader;"));
  EXPECT_FALSE(stands_alone("call elsewhere;"));
  EXPECT_FALSE(stands_alone("p: .callprototype _ (); call %f, p;"));
}

class Rivals {
 public:
  explicit Rivals(RivalStudy::Kind kind) : study{kind} { kernel_.classes = {launches_of(launch_.geometry, 10, 100)}; }

  // A time of 0 stands for a wrong output.
  Proposals after_sweep(const std::map<std::string, double>& times_us) {
    std::vector<const Row*> rows;
    for (const auto& [name, time_us] : times_us) {
      Row& row = rows_.emplace_back(Row{
          .parameters = {{"rival", Value(name)}}, .check = {Verified::reference}, .time = Time{{time_us}, time_us}});
      if (time_us == 0) row.fail(Status::wrong_result, "");
      rows.push_back(&row);
      if (name == own_rival || name == unbounded_rival) continue;
      capture::Proposal& variant = study.variants[name] = {{256, 1, 1}};
      if (study.kind == RivalStudy::Kind::bounds) variant.bounds = {256, 4, 64, name};
      if (study.kind == RivalStudy::Kind::configs) variant.triton = {.text = name};
    }
    Proposals proposals{Replay::holds};
    add_rivals(proposals, {launch_, freedom_, kernel_, kernel_.classes, rows}, study);
    return proposals;
  }

  const std::vector<LaunchClass>& classes() const { return kernel_.classes; }

  RivalStudy study;

 private:
  capture::RecordedLaunch launch_{.geometry = line(4096, 256)};
  Freedom freedom_;
  KernelProfile kernel_;
  std::deque<Row> rows_;
};

TEST(Rivals, BoundsGetNoCreditForWhatReassemblyAloneGains) {
  const auto candidates = [](double plain_us) {
    return Rivals(RivalStudy::Kind::bounds)
        .after_sweep({{own_rival, 100}, {unbounded_rival, plain_us}, {"capped", 50}})
        .candidates.size();
  };
  EXPECT_EQ(candidates(101), 1);
  EXPECT_EQ(candidates(60), 0);
}

TEST(Rivals, NothingWinsWhereAListedConfigDiffers) {
  Rivals rivals(RivalStudy::Kind::configs);
  const std::map<std::string, double> times_us{{own_rival, 100}, {"fast", 50}, {"other", 0}};
  EXPECT_EQ(rivals.after_sweep(times_us).candidates.size(), 1);
  rivals.study.listed = {"other"};
  const Proposals found = rivals.after_sweep(times_us);
  EXPECT_TRUE(found.candidates.empty());
  EXPECT_EQ(found.withdrawn.at(0).cause, Withdrawal::Cause::list_differs);
}

TEST(Rivals, AConfigIsConfirmedOnlyIfItWasTriedLateAmongAllTheLaunches) {
  const auto best_after = [](std::uint64_t last_tried) {
    Rivals rivals(RivalStudy::Kind::configs);
    Proposals found = rivals.after_sweep({{own_rival, 100}, {"fast", 50}});
    const triton::Trials trials{{.agreed = 2, .own_ns = 30, .time_ns = 10}, false, {"16 1 1"}};
    const triton::GridTally tally{.id = "k", .groups = {16, 1, 1}, .last_tried = last_tried, .trials = {trials}};
    take_trials(found, merge_triton_trials(found, "k", rivals.classes(), {tally}), RunEnd::well);
    return found.candidates.at(0);
  };
  EXPECT_FALSE(best_after(2).is_confirmed());
  const Prospect late = best_after(8);
  EXPECT_TRUE(late.is_confirmed());
  EXPECT_EQ(late.gains.at(0).speedup, 3);
  EXPECT_THAT(late.proposal.triton.value_or(capture::TritonConfig{}).sizes, ElementsAre("16 1 1"));
}

}  // namespace
}  // namespace warpsweep
