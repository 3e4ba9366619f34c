#include <gtest/gtest.h>

#include "base/error.h"
#include "base/shape.h"
#include "base/text.h"
#include "base/units.h"

namespace warpsweep {

TEST(Text, SuggestsTheNearestName) {
  EXPECT_EQ(unknown_name("key", "nmae", {"kernel", "name"}), "unknown key 'nmae'; did you mean 'name'?");
  EXPECT_EQ(unknown_name("key", "zzz", {"kernel", "name"}), "unknown key 'zzz'; expected kernel or name");
}

TEST(Text, SpellsOutControlCharactersAndKeepsLetters) {
  EXPECT_EQ(printable("a\x1b[2J\r\xc2\x9b ядро µ\n"), "a\\x1b[2J\\x0d\\x9b ядро µ\n");
}

TEST(Shape, ReadsTheWaysPeopleTypeIt) {
  for (const char* text : {"32x8", "32X8", " 32 x 8 ", "32×8", "32x8x1"}) EXPECT_EQ(parse_shape(text).text(), "32x8");
  for (const char* text : {"", "32x", "-4", "1.5", "1x2x3x4", "99999999999999999999"}) {
    EXPECT_THROW(parse_shape(text), InputError) << text;
  }
}

TEST(Shape, TotalSaturates) { EXPECT_EQ(parse_shape("4294967296x4294967296").total(), INT64_MAX); }

TEST(Units, KeepThreeDigits) {
  EXPECT_EQ(format_time(0.000604), "0.604 ns");
  EXPECT_EQ(format_time(61.34), "61.3 µs");
  EXPECT_EQ(format_time(999.7), "1.00 ms");
  EXPECT_EQ(format_bytes(49152), "48 KiB");
  EXPECT_EQ(format_count(8388608), "8.4 M");
}

}  // namespace warpsweep
