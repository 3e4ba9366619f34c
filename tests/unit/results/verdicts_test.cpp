#include "results/verdicts.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "results/majority.h"

namespace warpsweep {
namespace {

using testing::HasSubstr;

Row timed_row(std::int64_t threads, double time_us, Verified verified) {
  Row row{.study = "s", .memory = "global", .work_group = {{threads, 1, 1}}, .variant = threads, .check = {verified}};
  row.set_samples(std::vector(9, time_us));
  return row;
}

Results decided(std::vector<Row> rows) {
  Results results{.rows = std::move(rows)};
  decide_verdicts(results, {contest_key("", "s", {})});
  return results;
}

TEST(Verdicts, AnUnverifiedRowCannotBeatAVerifiedOne) {
  const Results results = decided({timed_row(32, 10, Verified::none), timed_row(64, 20, Verified::reference)});
  EXPECT_EQ(results.verdicts.at(0).best, 1);
  EXPECT_FALSE(results.rows[0].rank.fastest);
  EXPECT_THAT(results.verdicts[0].reason, HasSubstr("32 takes 10.0 µs, but cannot win"));
}

TEST(Verdicts, WhereNoneIsVerifiedAllCompete) {
  EXPECT_EQ(decided({timed_row(32, 10, Verified::none), timed_row(64, 20, Verified::none)}).verdicts.at(0).best, 0);
}

TEST(Verdicts, DoubtfulMatchesDoNotVerifyTheRowThatCameFirst) {
  std::vector<Row> rows(3, Row{.check = {.doubt = {DoubtCause::noisy_reference}, .agrees_with = 0}});
  rows[0].check.doubt = {};
  settle_by_majority({rows.data(), &rows[1], &rows[2]});
  EXPECT_EQ(rows[0].check.verified, Verified::none);
}

TEST(Verdicts, AnEarlierDoubtDoesNotHideADispute) {
  std::vector<Row> rows(3, Row{.check = {.doubt = {DoubtCause::unmoved}, .agrees_with = 0}});
  rows[2].check.agrees_with = 2;
  rows[2].is_baseline = true;
  settle_by_majority({rows.data(), &rows[1], &rows[2]});
  for (const Row& row : rows) EXPECT_EQ(row.check.doubt.cause, DoubtCause::disputed);
}

}  // namespace
}  // namespace warpsweep
