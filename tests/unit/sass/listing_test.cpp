#include <gmock/gmock.h>

#include <fmt/format.h>

#include "counting/chains.h"
#include "sass/instrument.h"
#include "sass/operations.h"

namespace warpsweep::sass {
namespace {

using counting::Space;

Instruction instruction(const std::string& text) {
  return read_instruction("/*0000*/ " + text + " ;").value_or(Instruction{});
}
Access access(const std::string& text) { return access_of(instruction(text)).value_or(Access{}); }

// Lines that begin with a slash or a dot are no instructions.
MachineKernel kernel_of(const std::vector<std::string>& lines) {
  MachineKernel kernel{.symbol = "work", .capability = 90, .registers = 16};
  for (const std::string& line : lines) {
    const bool is_remark = line.starts_with('/') || line.starts_with('.');
    kernel.listing += is_remark ? line + "\n" : fmt::format("/*{:04x}*/ {} ;\n", kernel.code.size(), line);
    kernel.code.append(is_remark ? 0 : instruction_bytes, '\0');
  }
  return kernel;
}

constexpr const char* start = "LDC R1, c[0x0][0x28]";

TEST(Access, ReadsEveryFormOfAddress) {
  const Address plain = access("LDG.E.64 R4, desc[UR6][R2.64+-0x10]").address;
  EXPECT_EQ(std::tuple(plain.own, plain.uniform, plain.is_own_wide, plain.offset),
            std::tuple(2U, std::nullopt, true, -16));
  const Address mixed = access("STG.E.SYS [R3.U32+UR8+0x4], R0").address;
  EXPECT_EQ(std::tuple(mixed.own, mixed.uniform, mixed.is_wide, mixed.is_own_wide), std::tuple(3U, 8U, true, false));
  const Address scaled = access("LDS.U R0, [R5.X16+0x100]").address;
  EXPECT_EQ(std::tuple(scaled.scale, scaled.is_wide), std::tuple(16U, false));
  EXPECT_EQ(access("LDC R0, c[0x3][R7+0x8]").site.space, Space::constant);
  EXPECT_FALSE(access_of(instruction("LDC R0, c[0x0][0x210]")));
  EXPECT_FALSE(access_of(instruction("LDS R0, [R2+`(tile)]")));
}

TEST(Access, OfACopyToSharedMemoryIsItsLoad) {
  const Access copy = access("LDGSTS.E.BYPASS.128 [R7+0x80], desc[UR4][R2.64], !P1");
  EXPECT_EQ(std::tuple(copy.site.space, copy.site.bytes, copy.site.skips_l1), std::tuple(Space::global, 16U, true));
  EXPECT_EQ(std::tuple(copy.address.own, copy.condition), std::tuple(2U, "!P1"));
}

TEST(Operation, KnowsTheSizeAndTypeOfAProduct) {
  const auto product = [](const char* text) {
    const auto found = operation_of(instruction(text), 90).product.value_or(counting::MatrixProduct{});
    return std::tuple(found.type, found.flops, found.is_of_four_warps);
  };
  EXPECT_EQ(product("HMMA.16816.F32.BF16 R4, R8, R12, R4"), std::tuple("bf16", 2 * 16 * 8 * 16, false));
  EXPECT_EQ(product("HMMA.1688.F16 R4, R8, R12, R4"), std::tuple("f16_sums", 2 * 16 * 8 * 8, false));
  EXPECT_EQ(product("DMMA.884 R4, R8, R12, R4"), std::tuple("f64", 2 * 8 * 8 * 4, false));
  EXPECT_EQ(product("QGMMA.64x256x32.F32.E4M3.E4M3 R24, gdesc[UR4], R24"), std::tuple("fp8", 2 * 64 * 256 * 32, true));
  EXPECT_EQ(operation_of(instruction("UTCHMMA gdesc[UR4], gdesc[UR6], tmem[UR8]"), 100).role,
            counting::Operation::Role::unpriced_product);
}

TEST(Listing, CountsAGuardedAccessApartFromItsBlock) {
  const counting::Code code =
      Listing({kernel_of({start, ".L_x_0:", "LDG.E R0, [R2]", "@P0 STG.E [R2], R0", "@P1 BRA `(.L_x_0)", "EXIT"})})
          .code;
  EXPECT_EQ(code.blocks, 4);
  EXPECT_EQ(code.operations.at(2).block, code.sites.at(0).block);
  EXPECT_NE(code.sites.at(1).block, code.sites.at(0).block);
}

TEST(Listing, LetsASharedAccessFollowAnotherUntilItsRegisterChanges) {
  const counting::Code code =
      Listing({kernel_of({start, "LDS R0, [R3]", "LDS.64 R2, [R3+0x80]", "LDS R0, [R3+0x100]", "EXIT"})}).code;
  EXPECT_EQ(code.sites.at(1).follows, 0);
  EXPECT_EQ(code.sites.at(2).follows, std::nullopt);
}

TEST(Listing, GivesALibrarysCodeToTheLineThatCalledIt) {
  const counting::Code code =
      Listing(
          {kernel_of({R"(//## File "/opt/cuda/include/math.h", line 9 inlined at "mine.cu", line 4)",
                      R"(//## File "mine.cu", line 4 inlined at "mine.cu", line 20)", R"(//## File "mine.cu", line 20)",
                      start, R"(//## File "/opt/cuda/include/math.h", line 11)", "EXIT"})})
          .code;
  EXPECT_EQ(code.operations.at(0).place, (counting::Place{"mine.cu", 4, "work"}));
  EXPECT_EQ(code.operations.at(1).place.line, 0);
}

TEST(Listing, SeesAChaseOnlyInABlockThatJumpsToItself) {
  const auto chases = [](const char* last) {
    const counting::Code code = Listing({kernel_of({start, ".L_x_0:", "IMAD.WIDE R2, R7, 0x4, R4", "LDG.E R2, [R2]",
                                                    "IADD3 R7, R2, 0x1, RZ", last})})
                                    .code;
    return feeds_itself(code, code.operations.at(2));
  };
  EXPECT_TRUE(chases("@P0 BRA `(.L_x_0)"));
  EXPECT_FALSE(chases("@P0 BRA `(.L_x_1)"));
}

TEST(Listing, RefusesACallThatItCouldNotCount) {
  EXPECT_THROW(Listing({kernel_of({start, ".L_x_0:", "CALL.ABS.NOINC `(other)"})}), Untraceable);
  EXPECT_TRUE(
      has_any(Listing({kernel_of({start, "CALL.ABS.NOINC `(other)"})}).code, counting::Operation::Role::unseen_call));
}

TEST(Listing, RefusesCodeThatUsesTheStackPointerForData) {
  EXPECT_NO_THROW(Listing({kernel_of({start, "VIADD R1, R1, 0xffffffc0", "EXIT"})}));
  EXPECT_THROW(Listing({kernel_of({start, "FADD R1, R2, R3", "EXIT"})}), Untraceable);
  EXPECT_THROW(Listing({kernel_of({start, "IMAD.IADD R1, R1, 0x1, -R0", "EXIT"})}), Untraceable);
  EXPECT_THROW(Listing({kernel_of({"S2R R0, SR_TID.X", "EXIT"})}), Untraceable);
}

TEST(Probes, LeaveAloneWhatTheLoaderChangesAndWhatOnlyPolls) {
  MachineKernel kernel = kernel_of({start, ".L_x_0:", "MOV R2, 32@lo(table)", "MOV R3, R2", ".L_x_1:", "UMOV UR4, URZ",
                                    "SYNCS.PHASECHK.TRANS64.TRYWAIT P0, [UR4], R2", "@!P0 BRA `(.L_x_1)"});
  kernel.relocated = {16};
  const Listing listing({kernel});
  EXPECT_THAT(counting_copy(listing.kernels[0], listing.code).moves,
              testing::ElementsAre(testing::Key(0), testing::Key(32)));
}

TEST(Probes, BorrowRegistersWhereMoreCouldKeepAGroupFromFitting) {
  MachineKernel kernel = kernel_of({start, "EXIT"});
  for (const auto& [own, counting, stamping] : {std::array{16U, 30U, 30U}, {32U, 46U, 32U}, {64U, 64U, 64U}}) {
    kernel.registers = own;
    const Listing listing({kernel});
    EXPECT_EQ(counting_copy(listing.kernels[0], listing.code).registers, counting);
    const MachineEdit stamps = stamping_copy(listing.kernels[0], listing.code);
    EXPECT_EQ(stamps.registers, stamping);
    EXPECT_EQ(stamps.more_stack_bytes > 0, stamping == own);
  }
}

}  // namespace
}  // namespace warpsweep::sass
