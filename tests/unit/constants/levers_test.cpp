#include "constants/levers.h"

#include <gmock/gmock.h>

#include "constants/patch.h"

namespace warpsweep::constants {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

std::vector<SourceFile> sources(const std::map<std::string, std::string>& texts) {
  std::vector<SourceFile> files;
  files.reserve(texts.size());
  for (const auto& [name, text] : texts) files.push_back({name, dialect_of(name).value_or(Dialect::c), text});
  return files;
}

std::vector<std::string> constants_in(const std::string& text, const std::string& name = "a.cu") {
  const std::vector<SourceFile> files = sources({{name, text}});
  const std::vector<Words> words{words_of(files[0])};
  std::vector<std::string> found;
  for (const Constant& each : find_constants(files, words))
    found.push_back(each.name + "=" + text.substr(each.places[0].offset, each.places[0].length));
  return found;
}

std::vector<Lever> levers_in(const std::map<std::string, std::string>& texts) {
  const capture::Geometry launch{{4096, 1, 1}, capture::Sizes{64, 1, 1}};
  return find_levers(sources(texts), {{"work", {.geometries = {launch}}}}, {"work"});
}

std::vector<std::string> names_of(const std::vector<Lever>& levers) {
  std::vector<std::string> names;
  names.reserve(levers.size());
  for (const Lever& lever : levers) names.push_back(lever.constant.name);
  return names;
}

TEST(Constants, AreFoundInEveryFormOfC) {
  EXPECT_THAT(
      constants_in("\xEF\xBB\xBF#define A 1\r\n# define B ((2u)) // 9\n#define C \\\n 0x10\nenum { D = 4, E = 5 };"
                   "static constexpr int F{6}; const int G = 7, H = 8;"),
      ElementsAre("A=1", "B=2", "C=0x10", "D=4", "E=5", "F=6", "G=7", "H=8"));
  EXPECT_THAT(constants_in("dim3 block(16, 8); size_t local[2] = {4, n}; grid.x = 3;"),
              ElementsAre("block.x=16", "block.y=8", "grid.x=3", "local[0]=4"));
}

TEST(Constants, AreFoundAsArgumentsOfTemplates) {
  EXPECT_THAT(constants_in("template <class T, int N, int M = 2> __global__ void __launch_bounds__(N) work(T* a) {}"
                           "void f() { work<float, 64><<<1, 2>>>(a); if (a < 3 && b > 4) g(); }"),
              ElementsAre("M=2", "N=64"));
}

TEST(Constants, AreNoExpressionsVariablesCommentsOrMessages) {
  EXPECT_THAT(constants_in("#define A 4 * 4\n#define B 1.5\n#define C(x) 4\n#define D 010\n#define E 0\nint F = 1'024;"
                           "/* #define G 2 */ char q = '\"'; puts(\"H = 3;\"); for (int i = 1; i < n;) {} int j = 4; j "
                           "= atoi(a); dim3 k(n, 1);"),
              IsEmpty());
}

TEST(Constants, AreFoundInStringsThatHoldKernelsOrOptions) {
  EXPECT_THAT(constants_in(R"x(a = "#define A 1\n" "#define B 2\n"
                                   "kernel void f() {}"; b = R"cl(#define C 3
                               )cl"; build("-DD=4 -D E=5 -cl-mad-enable");)x"),
              ElementsAre("A=1", "B=2", "C=3", "D=4", "E=5"));
  EXPECT_THAT(constants_in("BLOCK = 64  # X = 2\nhalf = 8 // 2\ns = '''\n#define T 4\n'''", "a.py"),
              ElementsAre("BLOCK=64", "T=4"));
}

TEST(Constants, AreFoundInBuildFiles) {
  EXPECT_THAT(constants_in("A ?= 1\nB := 2 # C = 9\nFLAGS = -O3 -DC=3 ./a.c -DD=$(A)\n", "Makefile"),
              ElementsAre("A=1", "B=2", "C=3"));
  EXPECT_THAT(
      constants_in("set(A 1 CACHE STRING \"\")\ntarget_compile_definitions(t PRIVATE B=2 C=3)", "CMakeLists.txt"),
      ElementsAre("A=1", "B=2", "C=3"));
}

TEST(Constants, SurviveAnyCutOfAFile) {
  const std::string text =
      "template <int N> void f(){ f<4><<<1,2>>>(R\"x(#define A 2\n)x\", \"-DB=\\n\", '\\''); /* dim3 b(1,";
  for (std::size_t end = 0; end <= text.size(); ++end) EXPECT_LE(levers_in({{"a.cu", text.substr(0, end)}}).size(), 3);
}

TEST(Levers, GoIntoTheLaunchOrTheIndexesOfACostlyKernel) {
  const auto levers = levers_in({{"Makefile", "Q = 4\nFLAGS = -DP=$(Q)\n"}, {"a.cu", R"(
    #define S 64
    #define RADIUS 3
    #define REPEAT 100
    #define OTHER 128
    __global__ void cheap() {}
    __global__ void work(float* a) { for (int i = threadIdx.x; i < RADIUS; i += S) a[blockIdx.x * P + i] = 0; }
    int main() { dim3 b(S); for (int r = 0; r < REPEAT; ++r) work<<<n, b>>>(a); cheap<<<1, OTHER>>>(); })"}});
  ASSERT_THAT(names_of(levers), ElementsAre("S", "Q"));
  EXPECT_THAT(levers[0].striding_kernels, ElementsAre("work"));
  EXPECT_THAT(levers[1].striding_kernels, IsEmpty());
  EXPECT_TRUE(levers[1].multiplies_an_index);
}

TEST(Levers, AreOneInAllTheirFiles) {
  const std::map<std::string, std::string> texts{{"a.c", "#define TILE 64\n"}, {"b.cl", "\n#define TILE 64"}};
  const auto levers = levers_in(texts);
  ASSERT_EQ(levers.size(), 1);
  const Changes changes = changes_for(levers[0].constant, 128, sources(texts));
  EXPECT_EQ(changes.at(1).line, 2);
  EXPECT_THAT(edited_files(changes, sources(texts)), UnorderedElementsAre(testing::Pair("a.c", "#define TILE 128\n"),
                                                                          testing::Pair("b.cl", "\n#define TILE 128")));
}

}  // namespace
}  // namespace warpsweep::constants
