#include <gmock/gmock.h>

#include "ptx/declarations.h"

namespace warpsweep::ptx {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

constexpr std::string_view declared_module = R"(
.version 9.0
.target sm_90
.address_size 64
.file 1 "/a/.entry b().cu"
.extern .func (.param .b32 status) vprintf(.param .b64 format, .param .b64 values);
.const .align 4 .b8 weights[36] = {0, 0, 128, 63};
.visible .const .f64 scale;
.global .align 1 .b8 $str[3] = {104, 105};
.func greet() { call.uni (status), vprintf, (a, b); ret; }
// .entry commented_out() {}
.visible .entry quiet(.param .u64 .ptr .global .align 16 p0, .param .f32 p1, .param .align 8 .b8 p2[24],
                      .param .u8 p3, .param .texref p4)
.maxntid 32, 8, 1
.minnctapersm 2
{ { .reg .b32 t; } ret; }
.entry loud() .reqntid 16, 4 { call.uni greet, (); ret; }
)";

}  // namespace

TEST(Declarations, ReadsParametersAndBounds) {
  const std::vector<Kernel> kernels = read_declarations(declared_module).kernels;
  ASSERT_EQ(kernels.size(), 2);
  EXPECT_EQ(kernels[0].name, "quiet");
  EXPECT_THAT(kernels[0].parameters,
              ElementsAre(FieldsAre(8, false, false), FieldsAre(4, true, false), FieldsAre(24, false, true),
                          FieldsAre(1, false, false), FieldsAre(8, false, false)));
  EXPECT_EQ(kernels[0].max_threads, 256);
  EXPECT_EQ(kernels[0].required_shape, std::nullopt);
  EXPECT_EQ(kernels[1].max_threads, std::nullopt);
  EXPECT_EQ(kernels[1].required_shape, (Shape{{16, 4, 1}}));
}

TEST(Declarations, FindsPrintingThroughCalls) {
  const std::vector<Kernel> kernels = read_declarations(declared_module).kernels;
  EXPECT_FALSE(kernels.at(0).prints);
  EXPECT_TRUE(kernels.at(1).prints);
}

TEST(Declarations, ListsConstantsOnly) {
  EXPECT_THAT(read_declarations(declared_module).constants,
              ElementsAre(FieldsAre("weights", 36), FieldsAre("scale", 8)));
}

TEST(Declarations, SurvivesTextCutAnywhere) {
  for (std::size_t length = 0; length < declared_module.size(); ++length) {
    EXPECT_LE(read_declarations(declared_module.substr(0, length)).kernels.size(), 2);
  }
  EXPECT_TRUE(read_declarations("}}) .entry ( \"\xff /* .const [").kernels.empty());
}

}  // namespace warpsweep::ptx
