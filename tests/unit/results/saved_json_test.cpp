#include "results/saved_json.h"

#include <gmock/gmock.h>

#include <sstream>

#include "base/error.h"
#include "results/parallel_reader.h"

namespace warpsweep {
namespace {

TEST(SavedJson, OnlyTheRowsAreCutOutWhateverTheirTextHolds) {
  const std::string long_text(70'000, '}');
  std::istringstream text(R"({"a": "rows", "b": [{"rows": [{}]}], "rows": [{"x": "\"}\\"}, {"y":)"
                          "\n[{}]}, {\"z\": \"" +
                          long_text + R"("}], "c": [{}]})");
  std::vector<std::string> rows;
  EXPECT_EQ(cut_out_rows(text, [&](const std::string& row) { rows.push_back(row); }),
            "{\"a\": \"rows\", \"b\": [{\"rows\": [{}]}], \"rows\": [0, 0\n, 0], \"c\": [{}]}");
  EXPECT_THAT(rows, testing::ElementsAre(R"({"x": "\"}\\"})", "{\"y\":\n[{}]}", "{\"z\": \"" + long_text + "\"}"));
}

TEST(ParallelReader, KeepsTheOrderAndReportsTheFirstFailure) {
  constexpr std::size_t count = 20'000;
  std::vector<std::size_t> taken;
  const auto read = [&](std::size_t first_bad) {
    const auto parse = [&](const std::string& text, std::size_t number) {
      if (number >= first_bad) throw InputError(text);
      return number;
    };
    ParallelReader<std::size_t> reader(parse, [&](std::size_t number) { taken.push_back(number); });
    for (std::size_t i = 1; i <= count; ++i) reader.add(std::to_string(i));
    reader.finish();
  };
  read(count + 1);
  EXPECT_EQ(taken.size(), count);
  EXPECT_TRUE(std::ranges::is_sorted(taken));
  EXPECT_THAT([&] { read(3000); }, testing::ThrowsMessage<InputError>(testing::StrEq("3000")));
}

}  // namespace
}  // namespace warpsweep
