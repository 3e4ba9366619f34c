#include <gmock/gmock.h>

#include "base/error.h"
#include "occupancy/architecture.h"
#include "occupancy/fixtures.h"

namespace warpsweep::occupancy {

TEST(Targets, ForgivesTheWaysPeopleAndDriversSpellThem) {
  const std::vector<std::pair<std::string, std::string>> spellings{{"sm90", "sm_90"},
                                                                   {"9.0", "sm_90"},
                                                                   {" SM-90 ", "sm_90"},
                                                                   {"sm_90a", "sm_90"},
                                                                   {"compute_100f", "sm_100"},
                                                                   {"12.1", "sm_121"},
                                                                   {"gfx90a:sramecc+:xnack-", "gfx90a"},
                                                                   {"Xe HPG", "xe-hpg"},
                                                                   {"NVIDIA GeForce RTX 4090", "rtx4090"},
                                                                   {"NVIDIA H100 80GB HBM3", "h100-sxm"},
                                                                   {"Tesla T4", "t4"},
                                                                   {"AMD Instinct MI300A", "mi300a"},
                                                                   {"Radeon RX 7900 XTX", "rx7900xtx"},
                                                                   {"Intel(R) Arc(TM) A770 Graphics", "arc-a770"}};
  for (const auto& [spelling, name] : spellings) EXPECT_EQ(require_target(spelling).name(), name) << spelling;
}

TEST(Targets, NeverGuesses) {
  for (const char* name : {"", ":", "a", "sm", "sm_91", "1.20", "gfx90", "rtx4090 laptop gpu", "nvidia", "\xff"}) {
    EXPECT_FALSE(find_target(name)) << name;
  }
  EXPECT_THAT([] { require_target("mi300xx"); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("did you mean 'mi300x'?")));
}

TEST(Targets, KeepsTheSuffixForTheCompiler) {
  EXPECT_EQ(require_target("9.0a").compiler_target, "sm_90a");
  EXPECT_EQ(require_target("h200").compiler_target, "sm_90");
  EXPECT_EQ(require_target("gfx90a:xnack-").compiler_target, "gfx90a");
}

TEST(Targets, CountsUnitsOnlyWhereTheNameSettlesThem) {
  EXPECT_EQ(require_target("sm_90").units, std::nullopt);
  EXPECT_EQ(require_target("h100").units, std::nullopt);
  EXPECT_EQ(require_target("h100 pcie").units, 114);
  EXPECT_EQ(require_target("rx7900xtx").units, 96 / 2);  // RDNA's unit is a pair of compute units.
  EXPECT_EQ(require_target("mi250x").units, 220 / 2);    // Each die is a device.
}

TEST(Tables, EveryNameAndAliasFindsItsOwnEntry) {
  const auto check = [](const auto& entry) {
    EXPECT_EQ(require_target(entry.name).name(), entry.name);
    for (const std::string& alias : entry.aliases) EXPECT_EQ(require_target(alias).name(), entry.name);
  };
  std::ranges::for_each(architectures(), check);
  std::ranges::for_each(cards(), check);
}

TEST(Tables, EveryArchitectureHoldsItsLargestGroup) {
  for (const Architecture& architecture : architectures()) {
    EXPECT_EQ(architecture.estimate, architecture.vendor == Vendor::intel || architecture.name == "sm_107");
    for (const std::int64_t size : architecture.sub_group_sizes) {
      const Usage usage{.threads = architecture.threads_per_group,
                        .shared_bytes = architecture.shared.group_bytes,
                        .barriers = architecture.barriers_per_group,
                        .sub_group_size = size};
      EXPECT_GE(groups_on(architecture, usage), 1) << architecture.name;
    }
  }
}

}  // namespace warpsweep::occupancy
