#include <gmock/gmock.h>

#include "counting/caches.h"
#include "counting/chains.h"
#include "counting/requests.h"
#include "ptx/operations.h"
#include "ptx/pipes.h"

namespace warpsweep::ptx {
namespace {

using namespace counting;  // NOLINT(google-build-using-namespace)

Code code_of(const Listing& listing) { return ptx::code_of(listing, sites_of(listing)); }

constexpr const char* looping_module = R"(
.version 9.0
.target sm_90
.address_size 64
.visible .entry other() { ret; }
.visible .entry work(.param .u64 data)
{
.reg .b32 %r<9>;
.reg .b64 %rd<3>;
.loc 1 7 0
ld.param.u64 %rd1, [data];
$loop:
.loc 1 9 2
ld.global.u32 %r1, [%rd1+8];
$inlined:
.loc 2 400 1, function_name $name, inlined_at 1 9 2
red.global.add.f32 [%rd1], %r1;
.loc 1 10 2
ld.shared.f32 %f1, [%r2];
ld.shared.f32 %f2, [%r2+4];
fma.rn.f32 %f3, %f1, %f2, %f3;
@%p1 bra $loop;
ret;
}
.file 1 "mine.cu"
.file 2 "/opt/cuda/include/device_atomic_functions.hpp"
)";

enum : std::uint8_t { global_load, global_atomic, first_shared, second_shared };

struct Counting : testing::Test {
  // A whole warp's request, whose lanes lie `stride` bytes apart.
  void log_request(unsigned site, std::uint64_t start, std::uint64_t stride) {
    ++requests;
    for (unsigned lane = 0; lane < 32; ++lane)
      log.push_back({start + lane * stride, lane & 31U, 1, 1, 0, 0, site & 255U, requests});
  }

  RequestCost cost_of(unsigned site, std::uint64_t start, std::uint64_t stride) {
    log.clear();
    log_request(site, start, stride);
    return request_costs(sites, log, 90).at(site);
  }

  const Listing listing{looping_module, {"work"}};
  const Code code = code_of(listing);
  const std::vector<counting::Site>& sites = code.sites;
  std::vector<Record> log;
  std::uint32_t requests = 0;
};

TEST_F(Counting, BlocksEndAtJumpsAndTheirTargetsOnly) {
  EXPECT_EQ(listing.blocks, 3);
  EXPECT_EQ(sites.at(global_load).block, sites.at(second_shared).block);
}

TEST_F(Counting, ALibrarysCodeBelongsToTheLineThatCalledIt) {
  EXPECT_EQ(code.operations.at(sites.at(global_atomic).operation).place, (Place{"mine.cu", 9, "work"}));
  EXPECT_EQ(code.operations.at(sites.at(first_shared).operation).place.line, 10);
}

TEST_F(Counting, SectorsFollowStrideAndAlignment) {
  EXPECT_EQ(cost_of(global_load, 0, 4).sectors, 4);
  EXPECT_EQ(cost_of(global_load, 4, 4).sectors, 5);
  EXPECT_EQ(cost_of(global_load, 0, 0).sectors, 1);
  EXPECT_EQ(cost_of(global_load, 0, 128).passes, 32);
  EXPECT_EQ(cost_of(global_load, 0, 132).passes, 8);
}

TEST_F(Counting, AStrideIsToldFromAddressesWithoutAPattern) {
  EXPECT_EQ(cost_of(global_load, 0, 4096).stride_bytes, 4096);
  for (Record& record : log) record.address *= record.lane;
  EXPECT_EQ(request_costs(sites, log, 90).at(global_load).stride_bytes, std::nullopt);
}

TEST_F(Counting, NeighbouringSharedLoadsMergeOnlyWhereTheyAreAligned) {
  EXPECT_EQ(cost_of(first_shared, 0, 128).passes, 32);
  EXPECT_EQ(request_costs(sites, log, 90).at(second_shared).passes, 0);
  EXPECT_EQ(cost_of(first_shared, 0, 132).passes, 1);
  EXPECT_EQ(request_costs(sites, log, 90).at(second_shared).passes, 1);
}

TEST_F(Counting, AnAddressIsHotOnlyWhereWarpsShareIt) {
  for (std::uint64_t warp = 0; warp < 16; ++warp) log_request(global_atomic, warp * 4096, 0);
  EXPECT_EQ(request_costs(sites, log, 90).at(global_atomic).hottest_sector.turns, 0);
  log.clear();
  for (int warp = 0; warp < 16; ++warp) log_request(global_atomic, 64, 0);
  EXPECT_EQ(request_costs(sites, log, 90).at(global_atomic).hottest_sector.turns, 32);
}

TEST_F(Counting, DataThatOutgrowsACacheIsFetchedAgain) {
  for (std::uint64_t line = 0; line < 200; ++line) log_request(global_load, line % 100 * 128, 4);
  const CountingHeader header{static_cast<std::uint32_t>(log.size()), ~0U, ~0U, ~0U};
  const Misses misses =
      replay_caches(sites, header, log, {.l1_bytes = 50 * 128, .l2_bytes = 150 * 128}).sites.at(global_load);
  EXPECT_NEAR(misses.l1_sectors, 800, 0.01);
  EXPECT_NEAR(misses.dram_read_bytes, 100 * 128, 0.01);
}

TEST_F(Counting, TheCopiesOfAnUnrolledLoopShareItsTurns) {
  const auto from = [&](std::size_t instruction, const char* text) {
    return "//## File \".nv_debug_ptx_txt\", line " + std::to_string(listing.instructions.at(instruction).ptx_line) +
           "\n/*0010*/ " + text + " ;\n";
  };
  const std::string turn = from(1, "LDG.E R1, [R2]") + from(5, "FFMA R3, R1, R2, R3") + from(5, "STL.64 [R1], R2");
  const std::string machine_code = ".text.work:\n" + from(0, "LDC R1, c[0][0]") + ".L_x_0:\n" + turn + turn +
                                   from(6, "@P0 BRA `(.L_x_0)") + from(7, "EXIT");
  PipeLoad sum;
  for (const PipeLoad& each :
       executed_by_machine_code(listing, {{10}, {1000}, {10}}, machine_code, 90).value_or(std::vector<PipeLoad>())) {
    for (const Pipe pipe : {Pipe::issue, Pipe::fp32, Pipe::spill}) sum[pipe] += each[pipe];
  }
  EXPECT_EQ(sum[Pipe::fp32], 1000);
  EXPECT_EQ(sum[Pipe::spill], 2000);
  EXPECT_EQ(sum[Pipe::issue], 10 + 3 * 1000 + 500 + 10);
}

TEST_F(Counting, AChainAddsOnlyWhatDependsOnTheStepBefore) {
  std::vector<double> load_cycles(listing.instructions.size());
  EXPECT_EQ(chains_of(code, load_cycles).at(1).cycles, 29);
  load_cycles.at(1) = 600;
  EXPECT_NEAR(chains_of(code, load_cycles).at(1).cycles, 600, 10);
  EXPECT_EQ(chains_of(code, load_cycles).at(1).slowest->place.line, 9);
}

}  // namespace

TEST(Atomics, AWarpsIntegersMergeOnlyWhereTheAssemblerSeesOneAddress) {
  const Code code = code_of(Listing(R"(.version 9.0 .target sm_90 .visible .entry k(.param .u64 data) {
ld.param.u64 %rd1, [data]; mov.u32 %r1, %tid.x; red.global.add.u32 [%rd1], %r1;
mad.wide.u32 %rd2, %r1, 4, %rd1; ld.global.u64 %rd3, [%rd2]; red.global.add.u32 [%rd3], %r1; })",
                                    {"k"}));
  std::vector<Record> log(64);
  for (unsigned i = 0; i < 64; ++i) log[i] = {64, i & 31U, 1, 1, 0, 0, i < 32 ? 0U : 2U, 1};
  EXPECT_EQ(request_costs(code.sites, log, 90).at(0).hottest_sector.turns, 1);
  EXPECT_EQ(request_costs(code.sites, log, 90).at(2).hottest_sector.turns, 32);
}

TEST(Chains, ALoadFeedsItselfOnlyThroughItsAddress) {
  const Code code = code_of(Listing(R"(.version 9.0 .target sm_90 .visible .entry k() {
$loop: ld.global.u64 %rd1, [%rd2]; ld.global.u32 %r1, [%rd3]; add.u64 %rd2, %rd1, 8; add.u64 %rd3, %rd3, 4; @%p1 bra $loop; })",
                                    {"k"}));
  EXPECT_TRUE(feeds_itself(code, code.operations.at(0)));
  EXPECT_FALSE(feeds_itself(code, code.operations.at(1)));
}

TEST(Chips, IncrementsOfOneSharedWordTakeTurnsBeforeAmpere) {
  const Listing listing(
      ".version 9.0 .target sm_75 .visible .entry k() { mov.u32 %r1, %tid.y; red.shared.add.u32 [%r1], 1; ret; }",
      {"k"});
  std::vector<Record> log(32);
  for (unsigned lane = 0; lane < 32; ++lane) log[lane] = {0, lane & 31U, 1, 1, 0, 0, 0, 1};
  EXPECT_EQ(request_costs(code_of(listing).sites, log, 75).at(0).passes, 32);
  EXPECT_EQ(request_costs(code_of(listing).sites, log, 80).at(0).passes, 1);
}

TEST(Chips, APackedPairOfFloatsTakesOneSlotAndTwoTurns) {
  const Listing listing(".version 9.0 .target sm_100 .visible .entry k() { fma.rn.f32x2 %rd1, %rd2, %rd3, %rd1; }",
                        {"k"});
  const PipeLoad load = executed_loads(code_of(listing), {{10}}).at(0);
  EXPECT_EQ(load[Pipe::fp32], 20);
  EXPECT_EQ(load[Pipe::issue], 10);
}

}  // namespace warpsweep::ptx
