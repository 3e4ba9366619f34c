#include <gtest/gtest.h>
#include <unistd.h>

#include "base/files.h"
#include "process/compile_cache.h"

namespace warpsweep {
namespace {

struct CacheFolder : testing::Test {
  ~CacheFolder() override { remove_all(folder); }
  std::filesystem::path folder = testing::TempDir() + "warpsweep-cache-" + std::to_string(getpid());
};

TEST_F(CacheFolder, ServesOnlyTheSameCompilerAndKnownIncludes) {
  const std::string binary("\0\xff code", 7);
  CompileCache(folder, {.toolchains = "13.0"}).store({.key = "a"}, {binary});
  EXPECT_EQ(CompileCache(folder, {.toolchains = "13.0"}).find({.key = "a"}).value_or(CompiledProgram{}).binary, binary);
  EXPECT_FALSE(CompileCache(folder, {.toolchains = "13.1"}).find({.key = "a"}));
  EXPECT_FALSE(CompileCache(folder, {.toolchains = "13.0"}).find({.key = "a", .key_covers_all_includes = false}));
}

TEST_F(CacheFolder, StaysWithinItsLimit) {
  CompileCache cache(folder, {}, 3500);
  for (const char* key : {"a", "b", "c", "d", "e"}) cache.store({.key = key}, {std::string(1000, 'x')});
  cache.trim();
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), 3);
}

TEST_F(CacheFolder, TrustsAListOfDependenciesUntilOneChanges) {
  const Program program{.key = "a", .key_covers_all_includes = false};
  write_if_possible(folder / "header", "old");
  CompileCache cache(folder, {});
  cache.store(program, {.dependencies = {{folder / "header", change_stamp(folder / "header")}}});
  EXPECT_TRUE(cache.find(program));
  write_if_possible(folder / "header", "new");
  EXPECT_FALSE(cache.find(program));
}

}  // namespace

}  // namespace warpsweep
