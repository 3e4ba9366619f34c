#include <gtest/gtest.h>

#include "occupancy/curves.h"
#include "occupancy/fixtures.h"
#include "occupancy/steps.h"
#include "occupancy/waves.h"

namespace warpsweep::occupancy {
namespace {

std::string nearest_step(std::string_view target, const Usage& usage) {
  const std::vector<Step> steps = steps_up(named(target), usage);
  return steps.empty() ? "none" : steps.front().text;
}

Usage random_usage(Dice& dice) {
  return {.threads = dice.mostly_small(1, 1024),
          .registers = dice.mostly_small(1, 255),
          .shared_bytes = dice.mostly_small(0, 70000),
          .barriers = dice.mostly_small(0, 4),
          .scalar_registers = dice.between(0, 108)};
}

}  // namespace

TEST(Steps, NamesTheLeastSaving) {
  EXPECT_EQ(nearest_step("sm_90", {.threads = 256, .registers = 43}), "3 registers fewer gives 6 groups, not 5");
  EXPECT_EQ(nearest_step("sm_90", {.threads = 128, .shared_bytes = 28161}),
            "1 byte less shared memory gives 8 groups, not 7");
  EXPECT_EQ(nearest_step("sm_90", {.threads = 32, .barriers = 4}), "1 barrier fewer gives 21 groups, not 16");
  EXPECT_EQ(nearest_step("gfx900", {.threads = 256, .registers = 8, .scalar_registers = 90}),
            "2 scalar registers fewer gives 9 groups, not 8");
}

TEST(Steps, NamesBothLimitsWhereTheyCoincide) {
  EXPECT_EQ(nearest_step("sm_90", {.threads = 256, .registers = 43, .shared_bytes = 40000}),
            "3 registers fewer and 2112 bytes less shared memory together give 6 groups, not 5");
}

TEST(Steps, LeadsFromARefusalToALaunch) {
  EXPECT_EQ(nearest_step("sm_90", {.threads = 1024, .registers = 70}), "6 registers fewer gives 1 group, not 0");
  EXPECT_EQ(steps_up(named("sm_90"), {.threads = 32, .shared_bytes = largest}).at(0).usage.shared_bytes, 227 * 1024);
}

TEST(Steps, OffersNoneWhereNoSavingHelps) {
  EXPECT_EQ(nearest_step("sm_90", {.threads = 256, .registers = 32}), "none");
  EXPECT_EQ(nearest_step("sm_90", {.threads = 32, .registers = 64}), "none");
  EXPECT_EQ(nearest_step("sm_90", {.threads = 0}), "none");
  EXPECT_EQ(nearest_step("sm_90", {.threads = 32, .registers = smallest}), "none");
}

TEST(Steps, EverySavingIsEnoughAndNeeded) {
  Dice dice(3);
  int checked = 0;
  for (std::size_t i = 0; i < 1000; ++i) {
    const Architecture& architecture = architectures()[i % architectures().size()];
    const Usage usage = random_usage(dice);
    std::int64_t reached = groups_on(architecture, usage);
    for (const Step& step : steps_up(architecture, usage)) {
      EXPECT_GT(groups_on(architecture, step.usage), reached) << step.text;
      for (const auto figure : {&Usage::registers, &Usage::scalar_registers, &Usage::shared_bytes, &Usage::barriers}) {
        Usage one_more = step.usage;
        if (++(one_more.*figure) > usage.*figure) continue;
        EXPECT_LE(groups_on(architecture, one_more), reached) << step.text;
        ++checked;
      }
      reached = step.groups_per_unit;
    }
  }
  EXPECT_GT(checked, 1000);
}

TEST(Curves, CoverEveryFigureWithTheModelsAnswer) {
  const std::map<std::string, std::int64_t Usage::*> figures{
      {"threads", &Usage::threads}, {"registers", &Usage::registers}, {"shared_bytes", &Usage::shared_bytes}};
  const Usage usage{.threads = 96, .registers = 40, .shared_bytes = 3000};
  for (const Architecture& architecture : architectures()) {
    const std::vector<Curve> curves = curves_of(architecture, usage);
    ASSERT_EQ(curves.size(), architecture.vendor == Vendor::intel ? 2 : 3);
    EXPECT_EQ(curves.front().points.back().last, architecture.threads_per_group);
    EXPECT_EQ(curves.back().points.back().last, architecture.shared.group_bytes);
    for (const Curve& curve : curves) {
      std::int64_t next = curve.axis == "shared_bytes" ? 0 : 1;
      for (const CurvePoint& point : curve.points) {
        EXPECT_EQ(point.first, next);
        next = point.last + 1;
        for (const std::int64_t end : {point.first, point.last}) {
          Usage varied = usage;
          varied.*figures.at(curve.axis) = end;
          EXPECT_EQ(groups_on(architecture, varied), point.groups_per_unit);
          EXPECT_EQ(occupancy_of(architecture, varied).occupancy, point.occupancy);
        }
      }
    }
  }
}

TEST(Curves, KeepOnlyTheAxisThatCanMendARefusal) {
  const std::vector<Curve> curves = curves_of(named("sm_90"), {.threads = 64, .shared_bytes = largest});
  ASSERT_EQ(curves.size(), 1);
  EXPECT_EQ(curves.front().axis, "shared_bytes");
  EXPECT_TRUE(curves_of(named("sm_90"), {.threads = 64, .sub_group_size = -1}).empty());
}

TEST(Waves, CountThePartialLastOne) {
  const Waves spilling = waves_of(1057, 8, 132).value_or(Waves());
  EXPECT_EQ(spilling.count, 2);
  EXPECT_EQ(spilling.last_groups, 1);
  EXPECT_DOUBLE_EQ(spilling.last_fill, 1.0 / 1056);
  const Waves exact = waves_of(2112, 8, 132).value_or(Waves());
  EXPECT_EQ(exact.count, 2);
  EXPECT_EQ(exact.last_fill, 1);
}

TEST(Waves, SurviveAbsurdFigures) {
  EXPECT_EQ(waves_of(largest, 2, 1).value_or(Waves()).count, std::int64_t{1} << 62);
  EXPECT_FALSE(waves_of(0, 8, 132));
  EXPECT_FALSE(waves_of(100, 0, 132));
  EXPECT_FALSE(waves_of(100, 8, largest));
}

}  // namespace warpsweep::occupancy
