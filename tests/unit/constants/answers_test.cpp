#include "constants/answers.h"

#include <gmock/gmock.h>

#include "base/scratch_folder.h"
#include "constants/printed_match.h"

namespace warpsweep::constants {
namespace {

class TwoBuilds : public testing::Test {
 protected:
  template <class Value>
  Answers handing_over(const std::vector<std::vector<Value>>& all) {
    Answers answers;
    for (const std::vector<Value>& values : all) {
      const std::string_view bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value));
      answers.handovers.seen.push_back(
          {store_.write(capture::fingerprint_of(bytes).text(), bytes).filename(), bytes.size()});
    }
    return answers;
  }

  template <class Value>
  Ruling ruling(Value own, Value again, Value other, const std::vector<KnownOutput>& outputs) {
    const Reference reference(handing_over<Value>({{own}}), handing_over<Value>({{again}}), store_.path(), outputs);
    EXPECT_FALSE(reference.doubt());
    return reference.compare(handing_over<Value>({{other}}), {}).judgement.ruling;
  }

  ScratchFolder store_;
};

TEST_F(TwoBuilds, ACountIsNeverTakenForAFloat) {
  EXPECT_EQ(ruling(1'000'000'007, 1'000'000'007, 1'000'000'006, {{4, Scalar::u32}, {4096, Scalar::f32}}),
            Ruling::wrong);
  EXPECT_EQ(ruling(123'457, 123'457, 123'456, {{4096, Scalar::f32}}), Ruling::wrong);
}

TEST_F(TwoBuilds, DoublesGetTheRoundingOfDoubles) {
  const std::vector<KnownOutput> both{{80, Scalar::f32}, {80, Scalar::f64}};
  EXPECT_EQ(ruling(1.2345, 1.2345, 1.2345 + 1e-15, {{8, Scalar::f64}}), Ruling::right);
  EXPECT_NE(ruling(1.2345, 1.2345, 1.2345 + 1e-8, both), Ruling::right);
}

TEST_F(TwoBuilds, OnlyTheReferencesNoiseWidensTheMargin) {
  EXPECT_EQ(ruling(1.2345F, 1.2345F, 1.23451F, {{4, Scalar::f32}}), Ruling::cannot_tell);
  EXPECT_EQ(ruling(1.2345F, 1.234505F, 1.23451F, {{4, Scalar::f32}}), Ruling::right);
  EXPECT_EQ(ruling(1.2345F, 1.2345F, std::numeric_limits<float>::quiet_NaN(), {{4, Scalar::f32}}), Ruling::wrong);
}

TEST_F(TwoBuilds, TheOrderOfHandoversIsFreeAndTheirNumberIsNot) {
  const Answers own = handing_over<int>({{123'457}, {7}});
  const Reference reference(own, own, store_.path(), {});
  EXPECT_TRUE(reference.compare(handing_over<int>({{7}, {123'457}}), {}).is_exact);
  EXPECT_EQ(reference.compare(handing_over<int>({{123'457}}), {}).judgement.ruling, Ruling::wrong);
}

TEST(PrintedAnswers, MayDifferInTimesAndSettingsAlone) {
  const auto changes = [](const std::string& own, const std::string& other, bool has_rounding = false) {
    return changed_line({other}, {own, own}, {{{"16", "32"}}, has_rounding}).has_value();
  };
  EXPECT_FALSE(changes("done in 0.02 s", "done in 0.01 s"));
  EXPECT_FALSE(changes("using 16x16", "using 32x32"));
  EXPECT_FALSE(changes("64 work-items", "32 work-items"));
  EXPECT_FALSE(changes("error 1e-7, sum 5.00001", "error 3e-7, sum 5.00002", true));
  EXPECT_TRUE(changes("points 64", "points 32", true));
  EXPECT_TRUE(changes("intersections: 17", "intersections: 18"));
  EXPECT_TRUE(changes("16,17", "32,18"));
  EXPECT_TRUE(changes("sum 17 in 5 ms", "sum 18 in 4 ms"));
  EXPECT_TRUE(changes("time 1: PASS", "time 1: FAIL"));
  EXPECT_FALSE(changed_line({"pid 3"}, {"pid 1", "pid 2"}, {}));
}

TEST(PrintedAnswers, ThatRepeatInManyRunsAreNotExcusedByTheirWords) {
  const Leeway strict{.launch_sizes = {{4, 16, 1024, 4096}}};
  const auto changes = [&](const std::string& own, const std::string& other) {
    return changed_line({other, other}, {own, own}, strict).has_value();
  };
  EXPECT_TRUE(changes("error rate 0.0123", "error rate 0.0047"));
  EXPECT_TRUE(changes("t = 1.0 s  level = 0.12", "t = 1.0 s  level = 0.47"));
  EXPECT_TRUE(changes("onset at 1000.083 ms", "onset at 1002.667 ms"));
  EXPECT_TRUE(changes("silent blocks: 12001", "silent blocks: 3000"));
  EXPECT_FALSE(changes("4096 blocks of 4 threads", "1024 blocks of 16 threads"));
  EXPECT_FALSE(changes("Time (ms): 0.0250000, 1.5 GB/s", "Time (ms): 0.0120000, 3.1 GB/s"));
  EXPECT_FALSE(changed_line({"rate 2.3456", "rate 2.3457"}, {"rate 1.2345", "rate 1.2345"}, strict));
}

}  // namespace
}  // namespace warpsweep::constants
