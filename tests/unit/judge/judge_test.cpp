#include "judge/judge.h"

#include <gtest/gtest.h>

namespace warpsweep {
namespace {

constexpr Judgement right{Ruling::right};
constexpr Judgement wrong{Ruling::wrong};
Judgement doubted(DoubtCause cause) { return {Ruling::cannot_tell, cause}; }

Tally differing(NumberKind kind, std::int64_t count, std::optional<NoiseTally> noise = {}) {
  return {.kind = kind, .values = 1000, .unequal = count, .differing = count, .noise = noise};
}
Judgement of_floats(const NoiseTally& noise) { return judge(differing(NumberKind::full_float, 900, noise)); }

TEST(Judge, OnlyTheReferencesNoiseVerifies) {
  EXPECT_EQ(of_floats({}), right);
  EXPECT_EQ(of_floats({.unexplained = 500}), doubted(DoubtCause::less_exact));
  EXPECT_EQ(of_floats({.unexplained = 500, .coarse_by_both = 400}), wrong);
}

TEST(Judge, ErrorsOfAllSizesMayBeRoundingButLargeOnesAreABug) {
  EXPECT_EQ(of_floats({.unexplained = 400, .unexplained_by_both = 400, .apart = 200}),
            doubted(DoubtCause::small_difference));
  EXPECT_EQ(of_floats({.unexplained = 1, .unexplained_by_both = 1, .apart = 1}), wrong);
  EXPECT_EQ(of_floats({.unexplained = 400, .unexplained_by_both = 400, .apart = 1, .far = 1}), wrong);
}

TEST(Judge, ANoisyReferenceProvesNothing) {
  EXPECT_EQ(of_floats({.coarse = 101}), doubted(DoubtCause::noisy_reference));
  EXPECT_EQ(of_floats({.hides_other_inputs = true}), doubted(DoubtCause::noisy_reference));
}

TEST(Judge, ShortFloatsMayDifferInFewLastPlaces) {
  Tally tally{.kind = NumberKind::short_float, .values = 1000, .unequal = 8};
  EXPECT_FALSE(depends_on_noise(tally));
  EXPECT_EQ(judge(tally), right);
  tally.unequal = 45;
  EXPECT_TRUE(depends_on_noise(tally));
  tally.noise = NoiseTally{};
  EXPECT_EQ(judge(tally), doubted(DoubtCause::small_difference));
  tally.noise = NoiseTally{.rounds_on_the_way = true};
  EXPECT_EQ(judge(tally), right);
}

TEST(Judge, APixelMayMeetATieButACountMayNot) {
  const NoiseTally none{.unexplained = 5, .unexplained_by_both = 5};
  EXPECT_EQ(judge(differing(NumberKind::short_integer, 5, none)), doubted(DoubtCause::small_difference));
  EXPECT_EQ(judge(differing(NumberKind::short_integer, 500)), wrong);
  EXPECT_EQ(judge(differing(NumberKind::integer, 5, none)), wrong);
  EXPECT_EQ(judge(differing(NumberKind::integer, 5, NoiseTally{})), right);
}

TEST(Judge, TheUsersToleranceDecidesAlone) {
  EXPECT_EQ(judge({.has_tolerance = true, .values = 9, .unequal = 9}), right);
  EXPECT_EQ(judge({.has_tolerance = true, .values = 9, .unequal = 1, .differing = 1}), wrong);
}

TEST(Doubt, BetterInputsLiftItButADifferenceStays) {
  EXPECT_FALSE(doubt_after_both({DoubtCause::unmoved}, {}));
  EXPECT_FALSE(doubt_after_both({}, {DoubtCause::no_values}));
  EXPECT_EQ(doubt_after_both({DoubtCause::less_exact}, {}).cause, DoubtCause::less_exact);
  EXPECT_EQ(doubt_after_both({}, {DoubtCause::overflow}).cause, DoubtCause::overflow);
}

}  // namespace
}  // namespace warpsweep
