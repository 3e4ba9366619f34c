#include "study_folder.h"

namespace warpsweep {
namespace {

using SharedCompiles = StudyFolder;

TEST_F(SharedCompiles, AParameterThatOnlySkippedCodeReadsSplitsNone) {
  const std::vector<std::pair<std::string, std::size_t>> cases{
      {"#if TILED\nPAD\n#endif", 4},
      {"#ifndef PAD\n#define PAD 1\n#endif\n#if (TILED == 1)\n#if PAD > 1\n#endif\n#endif", 4},
      {"#if !TILED\n#else\nPAD\n#endif", 4},
      {"#if TILED\nPAD\n#else\nPAD\n#endif", 6},
      {"#if TILED\n#elif PAD\n#endif", 6},
      {"#if TILED /* one\n\n two */ || 1\nPAD\n#endif", 6},
      {"#if TILED || OTHER\nPAD\n#endif", 6},
      {"#if TILED \\\n || 1\nPAD\n#endif", 6},
      {"TILED\n#undef TILED\n#define TILED 1\n#if TILED\nPAD\n#endif", 6},
      {"#define JOIN(a, b) a##b\n#if TILED\nPAD\n#endif", 6}};
  for (const auto& [code, compiles] : cases) {
    write("k.cl", code);
    std::set<std::string> keys;
    for (const auto& variant : resolved(R"("parameters": {"TILED": [0, 1], "PAD": [1, 2, 3]}, "work_group": 32)"))
      keys.insert(variant.plan.program_key);
    EXPECT_EQ(keys.size(), compiles) << code;
  }
}

}  // namespace
}  // namespace warpsweep
