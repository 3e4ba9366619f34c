#pragma once

#include <filesystem>

#include "plan/whole_program.h"

namespace warpsweep {

// The variant's own folder, which starts as a copy of what was built and lasts from run to run. Until the next call,
// the path `built` leads there too, since a build may have written that path into its files. Throws OutputError.
std::filesystem::path enter_variant_folder(const std::filesystem::path& built, const ProgramRun& run);

}  // namespace warpsweep
