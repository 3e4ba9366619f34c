#include "traits/traits.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace warpsweep {
namespace {

using testing::ElementsAre;

std::optional<KernelTraits> read_c(const std::string& body, const std::string& before = "",
                                   const std::string& options = "") {
  return traits_of_opencl_c(
      {{before + "\nkernel void k(global float* out, global const float* in, int n) {\n" + body + "\n}", options}}, "k",
      {.has_bare_keywords = true});
}

KernelTraits of_c(const std::string& body, const std::string& before = "", const std::string& options = "") {
  return read_c(body, before, options).value_or(KernelTraits{.is_exact = false});
}

AxisTraits x_of(const std::string& body, const std::string& before = "") { return of_c(body, before).axes[0]; }

TEST(TraitsOfC, EverySpellingOfTheGlobalIndexKnowsOnlyTheGrid) {
  for (const char* index : {"get_global_id(0)", "get_group_id(0) * get_local_size(0) + get_local_id(0)",
                            "get_local_id(0) + n + (int)get_local_size(0) * get_group_id(0)", "INDEX", "place(0 + n)",
                            "mad24(get_group_id(0), get_local_size(0), get_local_id(0))"}) {
    const AxisTraits x = x_of(std::string("const int i = ") + index + "; out[i] = in[i];",
                              "#define INDEX get_global_id(0)\nint place(int more) { return INDEX + more; }");
    EXPECT_TRUE(x.knows_only_the_grid && x.follows_group_size) << index;
  }
}

TEST(TraitsOfC, AnyOtherUseOfThePlaceInTheGroupShows) {
  for (const char* body :
       {"out[get_global_id(0)] = get_local_id(0);", "if (get_local_id(0) < 64) out[get_global_id(0)] = 1;",
        "out[get_global_id(0)] = get_num_groups(0);", "out[get_global_id(0)] = get_local_size(n);",
        "int i = get_global_id(0); if (n) i = get_local_id(0); out[i] = 1;"})
    EXPECT_FALSE(x_of(body).knows_only_the_grid) << body;
}

TEST(TraitsOfC, SeveralItemsForEachThreadAreOnlyDealtOut) {
  const std::string first = "int i = 4 * get_group_id(0) * get_local_size(0) + get_local_id(0);";
  EXPECT_TRUE(x_of(first + "for (int k = 0; k < 4; ++k, i += get_local_size(0)) if (i < n) out[i] = in[i % n];")
                  .only_deals_out_items);
  for (const char* rest : {"out[i] = n ? get_local_id(0) : 0;", "out[i] = i / get_local_size(0);",
                           "out[get_global_id(0)] = in[i];", "out[i] = in[get_group_id(0) * get_local_size(0)];"})
    EXPECT_FALSE(x_of(first + rest).only_deals_out_items) << rest;
}

TEST(TraitsOfC, AStrideDoesNotCoverWhatComesBeforeItOrAfterAnItemThatEndsIt) {
  const std::string loop = "for (; i < n; i += get_global_size(0)) ";
  EXPECT_FALSE(x_of("int i = get_global_id(0); if (i < 9) out[n + i] = 0;" + loop + "out[i] = 1;").strides_over_grid);
  EXPECT_FALSE(x_of("int i = get_global_id(0);" + loop + "{ if (in[i] < 0) return; out[i] = 1; }").strides_over_grid);
  EXPECT_TRUE(x_of("int i = get_global_id(0);" + loop + "{ if (in[i] < 0) continue; out[i] = 1; }").strides_over_grid);
}

constexpr std::string_view grid_loop = "for (int i = t; i < n; i += get_global_size(0)) ";

TEST(TraitsOfC, WhatAThreadBringsToAnItemTiesThemTogether) {
  const std::vector<std::array<std::string, 3>> kernels{
      {"uint s = t * 77;", "{ s = s * 5 + 1; out[i] = s < n ? 0 : in[i]; }", ""},
      {"uint s = 1;", "if (next(&s) < n) out[i] = in[i];", ""},
      {"float last = 0;", "{ if (in[i] > 0) last = in[i]; out[i] = last; }", ""},
      {"float last = 0;", "{ if (in[i] < 0) {} else last = in[i]; out[i] = last; }", ""},
      {"float last[1] = {0}; last[0] = 0;", "{ out[i] = last[0]; last[0] = in[i]; }", ""},
      {"", "out[i] = in[i] < 0 ? t : in[i];", ""},
      {"", "out[i] = in[i] < 0 ? get_global_id(0) : in[i];", ""},
      {"int seen = 0;", "{ if (in[i] < 0 && seen++ > 3) continue; out[i] = 1; }", ""},
      {"uint s = t; int hits = 0;", "{ s = s * 5 + 1; if (in[i] < 0 && s >> 31) ++hits; }",
       "atomic_add((global int*)out, hits);"},
      {"int any = 0;", "{ any |= in[i] < 0; }", "if (any) atomic_inc((global int*)out);"}};
  for (const auto& [before, body, after] : kernels) {
    const AxisTraits x = x_of(fmt::format("int t = get_global_id(0); {}{}{}{}", before, grid_loop, body, after),
                              "uint next(uint* s) { return *s = *s * 5 + 1; }");
    EXPECT_TRUE(x.ties_items_to_threads && !x.strides_over_grid) << body;
  }
  EXPECT_TRUE(x_of("int s = get_local_id(0); for (int x = get_local_id(0); x < n; x += get_local_size(0)) "
                   "out[get_group_id(0) * n + x] = s *= 5;")
                  .ties_items_to_threads);
}

TEST(TraitsOfC, SumsAndValuesOfOneTurnTieNothing) {
  const std::vector<std::array<std::string, 3>> kernels{
      {"int sum = 0;", "{ out[i] = in[i]; sum += in[i]; }", "atomic_add((global int*)out, sum);"},
      {"int count = 0;", "if (in[i] > 0) ++count;", "atomic_add((global int*)out, count);"},
      {"float v = 0; int k = 0;", "{ v = in[i]; for (k = 0; k < 4; ++k) v *= v; out[i] = v; }", ""},
      {"", "{ float v; if (in[i] < 0) v = 0; else v = 1; out[i] = v * i; }", ""},
      {"", "atomic_inc((global int*)out + (int)in[i]);", ""}};
  for (const auto& [before, body, after] : kernels) {
    EXPECT_TRUE(
        x_of(fmt::format("int t = get_global_id(0); {}{}{}{}", before, grid_loop, body, after)).strides_over_grid)
        << body;
  }
}

TEST(TraitsOfC, AnOutputIsAlwaysWrittenUnlessTheDataHasASay) {
  const auto writes = [](const std::string& rest) {
    return of_c("int i = get_global_id(0); if (i >= n) return;" + rest).always_writes_an_output;
  };
  EXPECT_TRUE(writes("out[i] = in[i] > 0 ? in[i] : 0;"));
  EXPECT_FALSE(writes("if (in[i] < 0) out[i] = 0;"));
  EXPECT_FALSE(writes("out[i] = fmax(out[i], 0);"));
}

TEST(TraitsOfC, TheNumbersInATestOfTheIndexAreKnown) {
  const KernelTraits traits = of_c("int i = get_global_id(0), most = 1000; if (i < n / 4 && i < most) out[8 * i] = 2;");
  EXPECT_THAT(traits.tested_numbers, ElementsAre(1000));
  EXPECT_THAT(traits.tested_scales, ElementsAre(4));
}

TEST(TraitsOfC, VariablesOfTheProgramAreBeyondACopy) {
  EXPECT_TRUE(of_c("++calls;", "global int calls;").acts_elsewhere);
  EXPECT_FALSE(of_c("out[0] = table[n];",
                    "constant float table[] = {1, 2}; typedef struct { int a; } A; struct B { int b; }; int f(int);")
                   .acts_elsewhere);
}

TEST(TraitsOfC, ASizeThatIsCompiledInIsNotFollowed) {
  EXPECT_FALSE(x_of("out[get_group_id(0) * 64 + get_local_id(0)] = get_local_size(0);").follows_group_size);
}

TEST(TraitsOfC, AStrideCountsOnlyIfItCoversEveryAccess) {
  const std::string loop = "for (int i = get_global_id(0); i < n; i += get_global_size(0)) out[i] = in[i];";
  EXPECT_TRUE(x_of(loop).strides_over_grid);
  EXPECT_TRUE(x_of("int i = get_global_id(0), all = get_global_size(0); while (i < n) { out[i] = 1; i = i + all; }")
                  .strides_over_grid);
  EXPECT_FALSE(x_of(loop + "int i = get_global_id(0); if (i < 9) out[n + i] = 0;").strides_over_grid);
  EXPECT_FALSE(x_of("int i = get_global_id(0); for (int k = 0; k < 4; ++k, i += get_global_size(0)) out[i] = 1;")
                   .strides_over_grid);
  const AxisTraits by_row =
      x_of("for (int x = get_local_id(0); x < n; x += get_local_size(0)) out[get_group_id(0) * n + x] = 1;");
  EXPECT_TRUE(by_row.strides_over_group && !by_row.strides_over_grid && !by_row.follows_group_size);
}

TEST(TraitsOfC, OnlyTheKernelAndWhatItCallsCount) {
  const std::string others =
      "void wait(void) { barrier(0); }\nkernel void other(local int* part) { part[0] = 1; wait(); }";
  EXPECT_FALSE(of_c("out[get_global_id(0)] = 1;", others).has_barrier);
  EXPECT_TRUE(of_c("wait();", others).has_barrier);
  EXPECT_TRUE(of_c("#if TILED\nlocal float tile[8][8]; tile[0][n] = 1;\n#endif", "", "-D TILED=1").shared_items == 64);
}

TEST(TraitsOfC, CodeThatDependsOnTheCompilerIsNotRead) {
  EXPECT_FALSE(read_c("#ifdef __NV_CL_C_VERSION\nbarrier(0);\n#endif"));
  EXPECT_TRUE(read_c("out[0] = 1;", "#ifdef cl_khr_fp64\ntypedef double real;\n#endif"));
}

TEST(TraitsOfC, TheIndexMustBeTestedBeforeItIsUsed) {
  EXPECT_TRUE(x_of("int i = get_global_id(0); if (i >= n) return; out[i] = 1;").tests_index);
  EXPECT_FALSE(x_of("int i = get_global_id(0); if (in[i] > 0) out[i] = 1;").tests_index);
  EXPECT_FALSE(x_of("int i = get_global_id(0); if (i < n) out[i] = 1; else out[0] = 2;").tests_index);
  EXPECT_FALSE(x_of("int i = get_global_id(0); if (i >= n) { out[0] = 2; return; } out[i] = 1;").tests_index);
}

TEST(TraitsOfC, KindsOfOutput) {
  EXPECT_TRUE(x_of("out[get_group_id(0)] = in[get_global_id(0)];").writes_value_per_group);
  EXPECT_TRUE(of_c("out[atomic_inc((global int*)in)] = get_global_id(0);").appends);
  const KernelTraits copy = of_c("global float* to = out + n; to[get_global_id(0)] = in[0];");
  EXPECT_THAT(copy.written, ElementsAre(ArgumentPlace{0}));
  EXPECT_THAT(copy.read, ElementsAre(ArgumentPlace{1}));
  EXPECT_THAT(of_c("out[get_global_id(0)] += 1;").read, ElementsAre(ArgumentPlace{0}));
}

// The body has the struct's pointer in %out, the number in %n, and the global index in %i.
KernelTraits of_ptx(const std::string& body) {
  return traits_of_ptx(R"(.visible .entry k(.param .align 8 .b8 view[16], .param .u32 n) {
    mov.b64 %view, view;
    add.s64 %part, %view, 4;
    ld.param.u64 %out, [%part+4];
    ld.param.u32 %n, [n];
    mov.u32 %g, %ctaid.x; mov.u32 %s, %ntid.x; mov.u32 %t, %tid.x;
    mad.lo.s32 %i, %g, %s, %t;)" +
                           body + " ret; }",
                       "k")
      .value_or(KernelTraits{.is_exact = false});
}

TEST(TraitsOfPtx, AGuardedStoreThroughAStruct) {
  const KernelTraits traits =
      of_ptx("setp.ge.s32 %p, %i, %n; @%p bra end; mad.wide.s32 %a, %i, 4, %out; st.global.f32 [%a], %f; end:");
  EXPECT_TRUE(traits.axes[0].knows_only_the_grid && traits.axes[0].tests_index && !traits.axes[1].reads_thread);
  EXPECT_THAT(traits.written, ElementsAre(ArgumentPlace{0, 8}));
  EXPECT_TRUE(traits.read.empty());
  EXPECT_EQ(traits.contents.at({0, 8}), Contents{{Scalar::f32}});
}

TEST(TraitsOfPtx, AStridingLoop) {
  EXPECT_TRUE(of_ptx(R"(mov.u32 %c, %nctaid.x; mul.lo.s32 %all, %c, %s;
    top: mad.wide.s32 %a, %i, 4, %out; st.global.u32 [%a], %i; add.s32 %i, %i, %all; setp.lt.s32 %p, %i, %n; @%p bra top;)")
                  .axes[0]
                  .strides_over_grid);
}

TEST(TraitsOfPtx, ABlockBeforeTheLoopsHeadCarriesNothing) {
  EXPECT_TRUE(of_ptx(R"(mov.u32 %c, %nctaid.x; mul.lo.s32 %all, %c, %s; bra.uni top;
    rare: mov.u32 %v, 1; bra.uni store;
    top: setp.eq.s32 %q, %i, 7; @%q bra rare; @%r bra store; mov.u32 %v, 2;
    store: mad.wide.s32 %a, %i, 4, %out; st.global.u32 [%a], %v;
    add.s32 %i, %i, %all; setp.lt.s32 %p, %i, %n; @%p bra top;)")
                  .axes[0]
                  .strides_over_grid);
}

TEST(TraitsOfPtx, ThreadsThatWorkTogether) {
  const KernelTraits traits = of_ptx(R"(.shared .align 4 .b8 tile[256]; mov.u32 %b, tile; mad.lo.s32 %a, %t, 4, %b;
    st.shared.u32 [%a], %i; bar.sync 0; shfl.sync.down.b32 %v|%p, %i, 1, 31, -1; red.global.add.f64 [%out], %d;)");
  EXPECT_TRUE(traits.has_barrier && traits.shared_items == 64 && traits.shares_by_thread && traits.uses_warps &&
              !traits.axes[0].knows_only_the_grid);
  EXPECT_EQ(traits.atomic_float_bytes, 8);
}

TEST(TraitsOfMachineCode, AStridingLoopIsSeenButNothingIsExact) {
  const auto traits = traits_of_machine_code(R"(
    /*0000*/ S2R R0, SR_TID.X ;
    /*0010*/ S2UR UR4, SR_CTAID.X ;
    /*0020*/ LDC R3, c[0x0][RZ] ;
    /*0030*/ IMAD R0, R3, UR4, R0 ;
    /*0040*/ LDC.64 R4, c[0x0][0x210] ;
    /*0050*/ ULDC UR5, c[0x0][0xc] ;
    /*0060*/ IMAD.WIDE R6, R0, 0x4, R4 ;
    /*0070*/ STG.E desc[UR6][R6.64], R0 ;
    /*0080*/ IMAD R0, R3, UR5, R0 ;
    /*0090*/ ISETP.GE.AND P0, PT, R0, UR8, PT ;
    /*00a0*/ @!P0 BRA 0x60 ;)",
                                             90, {0, 8})
                          .value_or(KernelTraits{});
  EXPECT_TRUE(traits.axes[0].follows_group_size && traits.axes[0].strides_over_grid && !traits.is_exact);
  EXPECT_THAT(traits.written, ElementsAre(ArgumentPlace{0}));
}

}  // namespace
}  // namespace warpsweep
