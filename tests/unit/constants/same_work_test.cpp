#include "constants/same_work.h"

#include <gmock/gmock.h>

namespace warpsweep::constants {
namespace {

using Cause = Objection::Cause;

KernelUses launched(std::int64_t groups, std::int64_t shape, std::uint64_t launches = 10,
                    const std::string& code = "a") {
  const LaunchClass each{.geometry = {{groups * shape, 1, 1}, capture::Sizes{shape, 1, 1}}, .launches = launches};
  return kernel_uses_in({.kernels = {{code, {.name = "work"}, launches, {each}}}});
}

std::optional<Cause> cause_for(const std::vector<Move>& moves, const KernelUses& after,
                               const KernelUses& before = launched(100, 64),
                               const std::set<std::string>& striding = {}) {
  const auto objection = objection_to(moves, before, after, striding);
  return objection ? std::optional(objection->cause) : std::nullopt;
}

const Lever plain;
const Lever factor{.multiplies_an_index = true};

TEST(SameWork, AnotherShapeForTheSameThreadsIsFine) {
  EXPECT_EQ(cause_for({{&plain, true}}, launched(199, 32)), std::nullopt);
  EXPECT_EQ(cause_for({{&plain}}, launched(50, 128)), std::nullopt);
}

TEST(SameWork, ThreadsMayGoOnlyIfTheOthersDoMore) {
  const Lever stride{.striding_kernels = {"work"}};
  EXPECT_EQ(cause_for({{&plain, true}}, launched(100, 32)), Cause::fewer_threads);
  EXPECT_EQ(cause_for({{&plain, true}}, launched(1, 32), launched(1, 64)), Cause::fewer_threads);
  EXPECT_EQ(cause_for({{&stride, true}}, launched(100, 32)), std::nullopt);
  EXPECT_EQ(cause_for({{&plain, true}}, launched(100, 32), launched(100, 64), {"work"}), std::nullopt);
  const Lever capacity{.sizes_an_array = true};
  EXPECT_EQ(cause_for({{&capacity, true}}, launched(50, 64), launched(100, 64), {"work"}), Cause::shrinks_an_array);
  EXPECT_EQ(cause_for({{&factor}}, launched(50, 64, 10, "b")), std::nullopt);
}

TEST(SameWork, LaunchesMayGoOnlyWithLargerGroups) {
  EXPECT_EQ(cause_for({{&plain}}, launched(100, 64, 5)), Cause::fewer_launches);
  EXPECT_EQ(cause_for({{&plain}}, launched(50, 128, 5)), std::nullopt);
}

TEST(SameWork, ANumberThatSetsNoLaunchMayOnlyGrow) {
  const KernelUses other_code = launched(100, 64, 10, "b");
  EXPECT_EQ(cause_for({{&plain}}, other_code), std::nullopt);
  EXPECT_EQ(cause_for({{&plain, true}}, other_code), Cause::lowers_a_limit);
  EXPECT_EQ(cause_for({{&factor}}, other_code), Cause::leaves_grid_behind);
  EXPECT_EQ(cause_for({{&plain}}, launched(100, 64)), Cause::no_effect);
}

TEST(SameWork, APartnerDoesNotHideThat) {
  const KernelUses after = launched(200, 32, 10, "b");
  EXPECT_EQ(cause_for({{&plain, true}, {&plain, true, Alone::objected}}, after), Cause::lowers_a_limit);
  EXPECT_EQ(cause_for({{&plain}, {&factor, false, Alone::objected}}, after), Cause::leaves_grid_behind);
  EXPECT_EQ(cause_for({{&plain, false, Alone::failed}, {&factor, false, Alone::objected}}, after), std::nullopt);
}

}  // namespace
}  // namespace warpsweep::constants
