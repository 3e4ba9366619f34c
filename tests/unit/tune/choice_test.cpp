#include "commands/tune/choice.h"

#include <gmock/gmock.h>

#include "tune/launches.h"

namespace warpsweep {
namespace {

ProgramProfile kernels_taking(const std::vector<double>& times_us) {
  ProgramProfile profile;
  for (const double time_us : times_us)
    profile.kernels.push_back(
        {.id = std::to_string(profile.kernels.size()), .classes = {launches_of(line(4096, 64), 1, time_us)}});
  return profile;
}

TEST(Choice, TenKernelsOrAsManyAsHaveNineTenthsOfTheTime) {
  std::vector<double> times_us(40, 1000);
  EXPECT_EQ(choose(kernels_taking(times_us), {}, {}).size(), 39);
  times_us.front() = 1e6;
  EXPECT_EQ(choose(kernels_taking(times_us), {}, {}).size(), 10);
}

TEST(Choice, AKernelThatCannotBeSavedTakesNoPlace) {
  const ProgramProfile profile = kernels_taking(std::vector<double>(11, 1000));
  const std::vector<Choice> choices = choose(profile, {}, {.refused_for_good = {"0"}});
  EXPECT_EQ(choices.size(), 10);
  EXPECT_EQ(choices.front().kernel->id, "1");
}

TEST(Choice, EachSizeThatMattersGetsALaunch) {
  ProgramProfile profile = kernels_taking({1});
  profile.kernels[0].classes = {launches_of(line(1 << 20, 64), 5, 100), launches_of(line(1 << 20, 128), 4, 100),
                                launches_of(line(1 << 12, 64), 100, 3), launches_of(line(64, 64), 1, 2)};
  const std::vector<Band> bands = choose(profile, {}, {}).at(0).bands;
  ASSERT_EQ(bands.size(), 2);
  EXPECT_EQ(bands[0].total_us, 900);
  EXPECT_EQ(bands[1].costliest.geometry, line(1 << 12, 64));
}

TEST(Choice, ASecondRunOnlyForALaunchThatIsMissingOrUnlikeTheRest) {
  const ProgramProfile profile = kernels_taking({1000});
  const auto orders_with = [&](const Holdings& holdings) {
    return orders_to_save(choose(profile, {}, holdings), 1000, holdings);
  };
  const std::size_t band = line(4096, 64).band();
  EXPECT_FALSE(orders_with({{{"0", band, 900}}}));
  EXPECT_TRUE(orders_with({{{"0", band, 100}}}));
  EXPECT_TRUE(orders_with({}));
}

}  // namespace
}  // namespace warpsweep
