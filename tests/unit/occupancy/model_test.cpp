#include <gmock/gmock.h>

#include "occupancy/fixtures.h"
#include "occupancy/model.h"

namespace warpsweep::occupancy {

using testing::ElementsAre;

TEST(Model, FitsRegistersByQuarterOfAUnit) {
  const Occupancy result = occupancy_of(named("sm_90"), {.threads = 64, .registers = 48});
  EXPECT_EQ(result.groups_per_unit, 20);  // The whole file would hold 21.
  EXPECT_EQ(result.occupancy, 0.625);
  EXPECT_THAT(result.limits, ElementsAre("registers"));
  EXPECT_THAT(result.resource_limits, ElementsAre(32, 32, 20, 228, std::nullopt));
}

TEST(Model, CountsAPartialSubGroupAsAWholeSlot) {
  const Occupancy result = occupancy_of(named("sm_90"), {.threads = 33});
  EXPECT_EQ(result.occupancy, 1);
  EXPECT_THAT(result.limits, ElementsAre("threads", "groups"));
}

TEST(Model, CapsAmdGroupsOnlyWhereTheyHaveSeveralSubGroups) {
  EXPECT_EQ(groups_on(named("gfx900"), {.threads = 64}), 40);
  EXPECT_EQ(groups_on(named("gfx900"), {.threads = 128}), 16);
}

TEST(Model, RoundsIntelSharedMemoryToAPowerOfTwo) {
  const Architecture arc = named("arc-a770");
  EXPECT_EQ(groups_on(arc, {.threads = 64, .shared_bytes = 16384}), 8);
  EXPECT_EQ(groups_on(arc, {.threads = 64, .shared_bytes = 16385}), 4);
}

TEST(Model, FillsIntelSlotsBySubGroupSize) {
  const Architecture arc = named("arc-a770");
  EXPECT_EQ(groups_on(arc, {.threads = 256}), 8);
  EXPECT_EQ(groups_on(arc, {.threads = 256, .sub_group_size = 32}), 16);
  EXPECT_EQ(groups_on(arc, {.threads = 16, .barriers = 1}), 32);
  EXPECT_EQ(occupancy_of(arc, {.threads = 256, .sub_group_size = 7}).message,
            "sub-groups of 7: the sizes on xe-hpg are 16, 8, 32");
}

TEST(Model, ChecksEachAxis) {
  const Architecture h100 = named("h100");
  EXPECT_EQ(occupancy_of(h100, {{1, 1, 64}}, {}).groups_per_unit, 32);
  EXPECT_EQ(occupancy_of(h100, {{1, 1, 65}}, {}).message,
            "a work-group of 1x1x65: sm_90 allows at most 64 threads along z");
  EXPECT_EQ(occupancy_of(named("gfx942"), {{1, 1, 65}}, {}).groups_per_unit, 16);
  for (const Shape& shape : {Shape{{1, 1, 65}}, Shape{{-8, -8, 1}}, Shape{{32, 0, 1}}, Shape{{largest, largest, 2}}}) {
    EXPECT_EQ(occupancy_of(h100, shape, {}).groups_per_unit, 0) << shape.text();
  }
}

TEST(Model, SaysWhyItCannotLaunch) {
  const Architecture h100 = named("h100");
  EXPECT_EQ(occupancy_of(h100, {.threads = 0}).message, "a work-group of 0 has no threads");
  EXPECT_EQ(occupancy_of(h100, {.threads = 1024, .registers = 65, .shared_bytes = 1LL << 32}).message,
            "1024 threads with 65 registers each need more registers than sm_90 has for a work-group; "
            "4294967296 bytes of shared memory: sm_90 allows at most 232448");
}

TEST(Model, RefusesAbsurdFiguresEverywhere) {
  for (const Architecture& architecture : architectures()) {
    for (const auto figure :
         {&Usage::threads, &Usage::registers, &Usage::shared_bytes, &Usage::barriers, &Usage::sub_group_size}) {
      for (const std::int64_t absurd : {smallest, std::int64_t{-1}, std::int64_t{1} << 32, largest}) {
        Usage usage{.threads = 64, .registers = 32};
        usage.*figure = absurd;
        const Occupancy result = occupancy_of(architecture, usage);
        EXPECT_EQ(result.groups_per_unit, 0);
        EXPECT_EQ(result.occupancy, 0);
        EXPECT_EQ(result.limits.size(), 1);
        EXPECT_THAT(result.message, testing::HasSubstr(std::to_string(absurd)));
      }
    }
  }
}

TEST(Model, AddsAccumulatorsOnlyWhereTheyShareTheFile) {
  const ResourceReport report{.registers = 41, .accumulator_registers = 10};
  EXPECT_EQ(usage_of(named("gfx942"), report, 64, 0).registers, 54);
  EXPECT_EQ(usage_of(named("gfx908"), report, 64, 0).registers, 41);
}

TEST(Model, AddsDynamicSharedMemoryWithoutWrapping) {
  const ResourceReport report{.shared_bytes = 100};
  EXPECT_EQ(usage_of(named("sm_90"), report, 64, 28).shared_bytes, 128);
  EXPECT_EQ(usage_of(named("sm_90"), report, 64, largest).shared_bytes, largest);
  EXPECT_EQ(usage_of(named("sm_90"), report, 64, -1).shared_bytes, -1);
}

}  // namespace warpsweep::occupancy
