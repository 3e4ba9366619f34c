#include "constants/climb.h"

#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <set>

namespace warpsweep::constants {
namespace {

using Time = std::optional<double>;

Values climbed(const Values& own, std::size_t most_tries, const std::function<Time(const Values&)>& time_of) {
  std::set<Values> tried{own};
  const Values best =
      climb(own, time_of(own).value_or(0), most_tries, [&](const Values& /*from*/, const std::vector<Values>& steps) {
        std::vector<Time> times;
        for (const Values& step : steps) {
          EXPECT_TRUE(tried.insert(step).second);
          times.push_back(time_of(step));
        }
        return times;
      });
  EXPECT_LE(tried.size(), most_tries + 1);
  return best;
}

Time distance_to_64_and_2(const Values& values) {
  return 1 + std::abs(std::log2(values[0]) - 6) + std::abs(std::log2(values[1]) - 1);
}

TEST(Climb, FindsTheBestOfSeveralConstants) { EXPECT_EQ(climbed({1, 100}, 64, distance_to_64_and_2), Values({64, 2})); }

TEST(Climb, GoesOnPastAValueThatGainsLess) {
  const std::map<std::int64_t, double> times{{128, 5}, {256, 4}, {512, 4.5}, {1024, 3.8}};
  EXPECT_EQ(climbed({128}, 64, [&](const Values& at) { return times.contains(at[0]) ? times.at(at[0]) : Time(); }),
            Values({1024}));
}

TEST(Climb, KeepsToItsBudget) { EXPECT_EQ(climbed({1, 2}, 1, distance_to_64_and_2), Values({2, 2})); }

TEST(Climb, MovesTwinsTogether) {
  const auto time_of = [](const Values& values) {
    return values[0] == values[1] ? distance_to_64_and_2({values[0], 2}) : Time();
  };
  EXPECT_EQ(climbed({16, 16, 16}, 64, time_of), Values({64, 64, 16}));
}

TEST(Climb, TakesNoGainThatMayBeNoise) {
  EXPECT_EQ(climbed({16}, 64, [](const Values& values) { return values[0] == 16 ? 1.02 : 1; }), Values({16}));
}

}  // namespace
}  // namespace warpsweep::constants
