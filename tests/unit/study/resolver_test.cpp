#include "backends/table.h"
#include "study/study_folder.h"

namespace warpsweep {

using Resolver = StudyFolder;

TEST_F(Resolver, CountsWhatPassesTheConstraints) {
  const Study loaded = study(R"json("parameters": {"a": "range(1, 5)", "b": "range(a)"}, "work_group": [32, "32x1", 64],
                                    "constraints": "a * WG_X <= 128")json");
  EXPECT_EQ(count_variants(loaded.first(), nullptr), (1 + 2 + 3 + 4) + (1 + 2));
  EXPECT_FALSE(space_needs_device(loaded.first()));
  EXPECT_TRUE(space_needs_device(study(R"("let": {"u": "device.units"}, "problem": {"n": "2 * u"})").first()));
}

TEST_F(Resolver, RoundsTheGridUpAndSkipsAShapeWithMoreDimensions) {
  const auto variants = resolved(R"("work_group": [64, "8x8"])");
  EXPECT_EQ(variants[0].plan.launches()[0]->groups.text(), "16");
  EXPECT_FALSE(variants[0].skip_reason);
  EXPECT_TRUE(variants[1].skip_reason);
}

TEST_F(Resolver, UnrollsLoopsWithTheirScalars) {
  const auto variants = resolved(R"json("arguments": {"name": "pass", "type": "u8", "value": "i"},
      "steps": {"for": "i", "in": "range(65, 69)", "steps": {"when": "i != 66", "groups": "device.units"}})json");
  std::string passes;
  for (const Launch* launch : variants[0].plan.launches()) passes += launch->arguments[0].bytes + launch->groups.text();
  EXPECT_EQ(passes, "A10C10D10");
}

TEST_F(Resolver, LaysAStructOutAsCDoes) {
  const auto variants = resolved(R"json("arguments": {"name": "s", "type": "struct", "fields": [
      {"name": "flag", "type": "u8", "value": 1},
      {"name": "data", "type": "uchar3", "extent": [5, 2], "pitch": 64},
      {"name": "step", "type": "u16", "value": "s.data.pitch"}]})json",
                                 "cuda");
  const Argument& structure = variants[0].plan.launches()[0]->arguments[0];
  std::string expected(24, '\0');
  expected[0] = 1;
  expected[16] = 64;
  EXPECT_EQ(structure.bytes, expected);
  EXPECT_EQ(structure.pointers.at(0).offset, 8);
  EXPECT_EQ(variants[0].plan.buffers.at(0).bytes(), 128);
}

TEST_F(Resolver, AlignsAStructsVectorsAsEachLanguageDoes) {
  const auto size_with = [&](const std::string& type, const std::string& backend) {
    const std::string keys = R"("arguments": {"name": "s", "type": "struct", "fields": [
        {"name": "a", "type": "u8", "value": 1}, {"name": "b", "value": 1, "type": ")" +
                             type + "\"}]}";
    return resolved(keys, backend)[0].plan.launches()[0]->arguments[0].bytes.size();
  };
  EXPECT_EQ(size_with("float3", "cuda"), 16);
  EXPECT_EQ(size_with("float3", "opencl"), 32);
  EXPECT_EQ(size_with("double4", "cuda"), 48);
  EXPECT_EQ(size_with("double4", "opencl"), 64);
}

TEST_F(Resolver, SharesACompileBetweenVariantsWhoseCodeIsTheSame) {
  const auto variants = resolved(R"("parameters": {"USED": [1, 2], "UNUSED": [1, 2]}, "work_group": [32, 64])");
  ASSERT_EQ(variants.size(), 8);
  for (std::size_t i = 0; i < variants.size(); ++i)
    EXPECT_EQ(variants[i].plan.program_key == variants[0].plan.program_key, i < 4);
}

TEST_F(Resolver, PastesIncludesUnderTheirOwnLineNumbers) {
  write("k.cl", "// One.\r\n#include \"a b/h.h\"\r\nthird\r\n");
  write("a b/h.h",
        "\xef\xbb\xbf"
        "first");
  const KernelSource source = load_kernel_source({folder}, "k.cl", {}, backend_named("opencl").language);
  EXPECT_THAT(source.text, testing::HasSubstr("#line 1 \"" + (folder / "a b/h.h").string() + "\"\nfirst\n#line 3 \"" +
                                              (folder / "k.cl").string() + "\"\nthird\n"));
  write("a b/h.h", "edited");
  EXPECT_NE(load_kernel_source({folder}, "k.cl", {}, backend_named("opencl").language).digest, source.digest);
}

}  // namespace warpsweep
