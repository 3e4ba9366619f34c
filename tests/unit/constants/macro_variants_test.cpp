#include "constants/macro_variants.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace warpsweep::constants {
namespace {

// For 1024 threads in groups of 16.
std::vector<std::string> variants_of(const std::string& head, const std::string& body,
                                     const std::string& options = "") {
  const capture::Geometry own{{1024, 1, 1}, capture::Sizes{16, 1, 1}};
  std::vector<std::string> texts;
  for (const capture::Proposal& each :
       macro_variants(fmt::format("{}\nkernel void k() {{{}}}", head, body), options, "k", own)) {
    const capture::Rebuild rebuild = each.rebuild.value_or(capture::Rebuild{});
    const capture::Geometry launch = each.geometry_for(own).value_or(capture::Geometry{});
    texts.push_back(fmt::format("{}={}: {}/{}", rebuild.macro, rebuild.value, launch.threads[0], each.work_group[0]));
  }
  return texts;
}

TEST(MacroVariants, OneThatSetsNoSizeOnlyGrows) {
  EXPECT_THAT(variants_of("#define UNROLL 4", "f(UNROLL);"),
              testing::ElementsAre("UNROLL=8: 1024/16", "UNROLL=16: 1024/16", "UNROLL=32: 1024/16"));
}

TEST(MacroVariants, ThreadsGoOnlyWithAStride) {
  EXPECT_THAT(variants_of("#define S 16", "f(S);"),
              testing::AllOf(testing::Contains("S=8: 1024/8"), testing::Not(testing::Contains("S=8: 512/8"))));
  EXPECT_THAT(variants_of("#define S 16", "for (i = 0; i < n; i += S) f(i);"), testing::Contains("S=8: 512/8"));
}

TEST(MacroVariants, ADefaultGivesWayToTheOptions) {
  EXPECT_THAT(variants_of("#define P 8", "f(get_global_id(0) * P);", "-D P=2"),
              testing::ElementsAre("P=4: 512/16", "P=1: 1024/16", "P=1: 2048/16", "P=8: 256/16", "P=16: 128/16"));
}

}  // namespace
}  // namespace warpsweep::constants
