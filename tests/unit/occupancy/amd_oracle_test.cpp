#include <fmt/format.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <iostream>

#include "base/files.h"
#include "occupancy/fixtures.h"

namespace warpsweep::occupancy {
namespace {

constexpr std::int64_t simds = 4;

// Naming a register as clobbered makes the kernel use every register up to it.
std::string random_kernel(Dice& dice, const Architecture& architecture, std::size_t index, std::int64_t threads) {
  std::string clobbers =
      fmt::format(R"("v{}", "s{}")", dice.mostly_small(0, 255), dice.between(dice.one_in(2) ? 0 : 70, 101));
  if (architecture.registers.accumulators != Accumulators::none && dice.one_in(2)) {
    clobbers += fmt::format(R"(, "a{}")", dice.mostly_small(0, 255));
  }
  const std::string shared =
      dice.one_in(3) ? "" : fmt::format("volatile local char tile[{}]; tile[n] = 1;", dice.mostly_small(1, 65536));
  return fmt::format(
      "__attribute__((reqd_work_group_size({}, 1, 1))) kernel void k{}(int n) {{ {} __asm volatile(\"\" ::: {}); }}\n",
      threads, index, shared, clobbers);
}

struct Tally {
  int cases = 0;
  int equal = 0;
  int by_whole_groups = 0;
  int by_rounding = 0;
};

// clang counts sub-groups on the fullest SIMD. It does not round shared memory, and lets registers hold part of a
// group.
void compare_with_clang(const Architecture& architecture, const Usage& usage, std::int64_t clang, Tally& tally) {
  const std::int64_t sub_groups = ceil_div(usage.threads, usage.sub_group_size);
  const auto per_simd = [&](std::int64_t groups) { return ceil_div(groups * sub_groups, simds); };

  // Groups of one sub-group are always whole, so they show what the registers hold.
  Usage single = usage;
  single.threads = 1;
  single.shared_bytes = 0;
  const std::int64_t register_slots = groups_on(architecture, single);
  Architecture unrounded = architecture;
  unrounded.shared.step_bytes = 1;
  Usage no_registers{
      .threads = usage.threads, .shared_bytes = usage.shared_bytes, .sub_group_size = usage.sub_group_size};
  EXPECT_EQ(clang, std::min(register_slots / simds, per_simd(groups_on(unrounded, no_registers))));

  // Putting both differences back gives the model's answer.
  const bool coarse = architecture.name.size() == 7 && architecture.name >= "gfx1030";
  no_registers.shared_bytes = round_up(usage.shared_bytes, coarse ? 1024 : 512);
  const std::int64_t groups = groups_on(architecture, usage);
  EXPECT_EQ(groups, std::min(register_slots / sub_groups, groups_on(unrounded, no_registers)));

  ++tally.cases;
  if (per_simd(groups) == clang) ++tally.equal;
  if (per_simd(groups_on(unrounded, usage)) < clang) ++tally.by_whole_groups;
  if (per_simd(groups) < per_simd(groups_on(unrounded, usage))) ++tally.by_rounding;
  EXPECT_LE(per_simd(groups), clang);
}

class AmdOracle : public testing::Test {
 protected:
  void SetUp() override {
    std::filesystem::create_directories(folder_);
    if (!run_clang("--version")) GTEST_SKIP() << "needs clang-19";
  }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  ResourceReports compile(const Architecture& architecture, std::int64_t sub_group_size, const std::string& source) {
    write_atomically(folder_ / "cases.cl", source);
    EXPECT_TRUE(run_clang(fmt::format(
        "-target amdgcn-amd-amdhsa -mcpu={} {} -nogpulib -O1 -S -w -Rpass-analysis=kernel-resource-usage cases.cl",
        architecture.name, sub_group_size == 64 ? "-mwavefrontsize64" : "")))
        << log();
    return parse_clang_remarks(log());
  }

  static bool is_known_to_clang(const Architecture& architecture) {
    return architecture.name != "gfx950" && architecture.name != "gfx1153";  // They came with version 20.
  }

 private:
  bool run_clang(const std::string& arguments) {
    // NOLINTNEXTLINE(bugprone-command-processor): the arguments are the constants above.
    return std::system(fmt::format("cd '{}' && clang-19 {} >log 2>&1", folder_.string(), arguments).c_str()) == 0;
  }
  std::string log() { return read_file(folder_ / "log", 1 << 24); }

  std::filesystem::path folder_ = testing::TempDir() + fmt::format("warpsweep-amd-{}", getpid());
};

TEST_F(AmdOracle, EqualsClangButForWholeGroupsAndRoundedSharedMemory) {
  constexpr std::size_t kernels_per_file = 40;
  Dice dice(2);
  Tally tally;
  for (const Architecture& architecture : architectures()) {
    if (architecture.vendor != Vendor::amd || !is_known_to_clang(architecture)) continue;
    for (const std::int64_t sub_group_size : architecture.sub_group_sizes) {
      std::vector<std::int64_t> threads;
      std::string source;
      for (std::size_t i = 0; i < kernels_per_file; ++i) {
        threads.push_back(dice.mostly_small(1, 1024));
        source += random_kernel(dice, architecture, i, threads.back());
      }
      const ResourceReports reports = compile(architecture, sub_group_size, source);
      ASSERT_EQ(reports.size(), kernels_per_file) << architecture.name;
      for (std::size_t i = 0; i < kernels_per_file; ++i) {
        const ResourceReport& report = reports.at(fmt::format("k{}", i));
        Usage usage = usage_of(architecture, report, threads[i], 0);
        usage.sub_group_size = sub_group_size;
        SCOPED_TRACE(fmt::format("{}: {} threads by {}, {} and {} registers, {} B", architecture.name, usage.threads,
                                 sub_group_size, usage.registers, usage.scalar_registers, usage.shared_bytes));
        compare_with_clang(architecture, usage, report.sub_groups_per_simd.value_or(0), tally);
      }
    }
  }
  std::cout << fmt::format("{} cases: {} equal, {} lower by whole groups, {} lower by rounding\n", tally.cases,
                           tally.equal, tally.by_whole_groups, tally.by_rounding);
  EXPECT_GE(tally.equal, 1000);
  EXPECT_GT(tally.by_whole_groups, 0);
  EXPECT_GT(tally.by_rounding, 0);
}

}  // namespace
}  // namespace warpsweep::occupancy
