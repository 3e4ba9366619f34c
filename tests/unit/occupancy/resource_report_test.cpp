#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>

#include "occupancy/resource_report.h"

namespace warpsweep::occupancy {
namespace {

constexpr std::string_view ptxas_log = R"(ptxas info    : 0 bytes gmem
ptxas info    : Compiling entry function '_Z5heavyILi48EEvPfi' for 'sm_90'
ptxas info    : Function properties for _Z5heavyILi48EEvPfi
    200 bytes stack frame, 368 bytes spill stores, 392 bytes spill loads
ptxas info    : Used 32 registers, used 0 barriers, 200 bytes cumulative stack size
ptxas info    : Compile time = 70.710 ms
ptxas info    : Compiling entry function 'rec' for 'sm_90'
ptxas info    : Function properties for rec
    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 24 registers, used 0 barriers
ptxas info    : Function properties for _Z3fibi
    24 bytes stack frame, 20 bytes spill stores, 20 bytes spill loads
ptxas info    : Compiling entry function 'tile' for 'sm_90'
ptxas info    : Function properties for tile
    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 10 registers, used 1 barriers, 4224 bytes smem, 360 bytes cmem[0]
)";

constexpr std::string_view clang_log = R"(k.cl:4:1: remark: Function Name: spill [-Rpass-analysis=kernel-resource-usage]
    4 | kernel void spill(global float* p, int n) {
      | ^
k.cl:4:1: remark:     SGPRs: 16 [-Rpass-analysis=kernel-resource-usage]
k.cl:4:1: remark:     VGPRs: 63 [-Rpass-analysis=kernel-resource-usage]
k.cl:4:1: remark:     AGPRs: 64 [-Rpass-analysis=kernel-resource-usage]
k.cl:4:1: remark:     ScratchSize [bytes/lane]: 104 [-Rpass-analysis=kernel-resource-usage]
k.cl:4:1: remark:     Dynamic Stack: False [-Rpass-analysis=kernel-resource-usage]
k.cl:4:1: remark:     Occupancy [waves/SIMD]: 4 [-Rpass-analysis=kernel-resource-usage]
k.cl:4:1: remark:     SGPRs Spill: 3 [-Rpass-analysis=kernel-resource-usage]
k.cl:4:1: remark:     VGPRs Spill: 25 [-Rpass-analysis=kernel-resource-usage]
k.cl:4:1: remark:     LDS Size [bytes/block]: 5000 [-Rpass-analysis=kernel-resource-usage]
)";

ResourceReports clang_reports_with(const std::string& old_text, const std::string& new_text) {
  return parse_clang_remarks(boost::replace_all_copy(std::string(clang_log), old_text, new_text));
}

}  // namespace

TEST(PtxasLog, KeepsKernelsApartFromEachOtherAndFromFunctions) {
  const ResourceReports reports = parse_ptxas_log(ptxas_log);
  ASSERT_EQ(reports.size(), 3);
  const ResourceReport& heavy = reports.at("_Z5heavyILi48EEvPfi");
  EXPECT_EQ(heavy.registers, 32);
  EXPECT_EQ(heavy.stack_bytes, 200);
  EXPECT_EQ(heavy.spill_bytes(), 368);
  EXPECT_EQ(heavy.spill_load_bytes, 392);
  EXPECT_EQ(heavy.shared_bytes, 0);
  EXPECT_EQ(reports.at("rec").stack_bytes, 0);
  const ResourceReport& tile = reports.at("tile");
  EXPECT_EQ(tile.registers, 10);
  EXPECT_EQ(tile.barriers, 1);
  EXPECT_EQ(tile.shared_bytes, 4224);
  EXPECT_EQ(tile.spill_bytes(), 0);
}

TEST(PtxasLog, ReadsPrefixedFramesAndLogsWithoutBarriers) {
  const ResourceReports reports = parse_ptxas_log(
      "ptxas info    : Compiling entry function 'blur' for 'sm_75'\r\n"
      "ptxas info    : Function properties for blur\r\n"
      "ptxas         .     16 bytes stack frame, 12 bytes spill stores, 8 bytes spill loads\r\n"
      "ptxas info    : Used 40 registers, 1028 bytes smem, 368 bytes cmem[0]");
  const ResourceReport& blur = reports.at("blur");
  EXPECT_EQ(blur.spill_store_bytes, 12);
  EXPECT_EQ(blur.shared_bytes, 1028);
  EXPECT_EQ(blur.barriers, std::nullopt);
}

TEST(PtxasLog, ReportsNothingRatherThanZeros) {
  EXPECT_TRUE(parse_ptxas_log("").empty());
  EXPECT_TRUE(parse_ptxas_log(ptxas_log.substr(0, ptxas_log.find("Used"))).empty());
  EXPECT_TRUE(parse_ptxas_log("ptxas info    : Used 32 registers").empty());
}

TEST(ClangRemarks, ReadsEveryFigure) {
  const ResourceReport report = parse_clang_remarks(clang_log).at("spill");
  EXPECT_EQ(report.registers, 63);
  EXPECT_EQ(report.accumulator_registers, 64);
  EXPECT_EQ(report.scalar_registers, 16);
  EXPECT_EQ(report.shared_bytes, 5000);
  EXPECT_EQ(report.stack_bytes, 104);
  EXPECT_EQ(report.spilled_scalar_registers, 3);
  EXPECT_EQ(report.spill_bytes(), 100);
  EXPECT_EQ(report.sub_groups_per_simd, 4);
}

TEST(ClangRemarks, ReadsOtherSpellings) {
  EXPECT_EQ(clang_reports_with(" SGPRs:", " TotalSGPRs:").at("spill").scalar_registers, 16);
  EXPECT_EQ(clang_reports_with("k.cl:4:1: remark:", "remark: <unknown>:0:0:").at("spill").registers, 63);
}

TEST(ClangRemarks, ReportsNothingRatherThanZeros) {
  EXPECT_TRUE(clang_reports_with("VGPRs: 63", "VGPRs: max(32, amdgpu.max_num_vgpr)").empty());
  EXPECT_TRUE(parse_clang_remarks(clang_log.substr(0, clang_log.find("LDS"))).empty());
}

}  // namespace warpsweep::occupancy
