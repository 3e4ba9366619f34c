#include <gtest/gtest.h>

#include "base/files.h"
#include "commands/tune/out_folder.h"
#include "commands/tune/tuning.h"

namespace warpsweep {

TEST(OutFolder, ItsTuningIsFoundWhateverNamesTheProgramHasTaken) {
  const std::vector<std::vector<std::string>> cases{{},
                                                    {"tuning.json"},
                                                    {"results.json", "warpsweep.json"},
                                                    {"results.json", "warpsweep/tuning.json", "warpsweep-2/notes"}};
  for (const auto& programs_files : cases) {
    const ScratchFolder scratch;
    OutFolder out(scratch.path() / "out");
    for (const std::string& name : programs_files) {
      const std::filesystem::path file = scratch.path() / "out" / name;
      create_directories(file.parent_path());
      write_atomically(file, "the program's");
    }
    out.write("tuning.json", "ours");
    EXPECT_EQ(find_tuning(scratch.path() / "out"), out.home());
  }
}

}  // namespace warpsweep
